"""What must come of reading any file: a result that works, or a refusal that says why."""

import traceback
import tracemalloc
import warnings
from contextlib import contextmanager

from hypothesis import Phase, settings

MAX_BYTES = 96 * 2**20  # of Python's and NumPy's memory; reading any file reserves 64 MB

# A failure is within three edits of a sound file, so it is not worth minutes of shrinking.
unshrunk = settings(phases=[Phase.generate])


@contextmanager
def works_or_is_refused():
    """Let only a `ValueError` out of the block, and only one that rewardsmith raised."""
    tracemalloc.start()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            yield
    except ValueError as error:
        frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
        is_ours = frame.f_globals["__name__"].startswith("rewardsmith.")
        line = traceback.extract_tb(error.__traceback__)[-1].line
        if not (is_ours and line.startswith("raise ")):
            raise
    finally:
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < MAX_BYTES
