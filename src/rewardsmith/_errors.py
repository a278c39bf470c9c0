"""Telling a failure in the user's own code from bad input, which is a ``ValueError``."""

import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


class LearnerError(RuntimeError):
    """The user's own code raised an exception or ended its process, and the run cannot go on.

    Attributes:
        trace: The user's traceback as text, also when it comes from another process.
    """

    trace = ""

    def saying(self, more: str) -> LearnerError:
        """Return the error, with a sentence after its message."""
        self.args = (f"{self}. {more}",)
        return self


class SetupError(LearnerError, ValueError):
    """A training did not give what its task names, such as a tag in its log.

    Until the baseline has finished once, that is bad input. From then on, it is a failure.
    """


def cause_of(status: int) -> str:
    """Say how a process ended."""
    if status >= 0 or sys.platform == "win32":
        return f"with exit status {status}"
    hint = ", as when memory runs out" if -status == signal.SIGKILL else ""
    return f"to signal {-status}, {signal.strsignal(-status)}{hint}"


@contextmanager
def explained(situation: Callable[[], str]) -> Iterator[None]:
    """Run the user's code, and say in which ``situation`` any exception came.

    One of rewardsmith's own refusals stays a ``ValueError``; all else is a ``LearnerError``.
    """
    try:
        yield
    except LearnerError:
        raise
    except (Exception, SystemExit) as error:
        frames = list(traceback.walk_tb(error.__traceback__))
        if isinstance(error, ValueError) and _is_ours(frames[-1][0]):
            raise ValueError(f"{error} ({situation()})") from error
        theirs = error.__traceback__
        while theirs and theirs.tb_next and _is_ours(theirs.tb_frame):
            theirs = theirs.tb_next
        failure = LearnerError(f"{type(error).__name__}: {error} ({situation()})")
        failure.trace = "".join(traceback.format_exception(type(error), error, theirs))
        raise failure from error


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("rewardsmith.", "importlib."))
