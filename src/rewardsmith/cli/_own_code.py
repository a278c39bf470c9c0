"""Running the user's own code under a command."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Annotated

from typer import Exit, Option

from rewardsmith._errors import LearnerError

LEARNER_FAILED = 4
STDOUT, STDERR = 1, 2

MovedTask = Annotated[
    str | None,
    Option(
        "--task",
        metavar="FILE.py:NAME",
        help="Where a task of your own is, or its study file, if the run cannot know.",
    ),
]


@contextmanager
def own_code() -> Iterator[None]:
    """Keep what it prints out of the result, and show its own traceback if it raises.

    The descriptor is moved too, for the learner's native code and the processes that it starts.
    """
    sys.stdout.flush()
    results = os.dup(STDOUT)
    os.dup2(STDERR, STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    except LearnerError as error:
        print(f"{error.trace}error: {error}", file=sys.stderr)
        raise Exit(LEARNER_FAILED) from None
    finally:
        sys.stdout.flush()
        os.dup2(results, STDOUT)
        os.close(results)
