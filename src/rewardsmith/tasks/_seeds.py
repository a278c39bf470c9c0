"""The seeds of a run's trainings, in four streams that cannot overlap."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import count

from rewardsmith.kernels import core

STREAM_SHIFT = 29  # a seed's top two bits of 31 name its stream


class Stream(IntEnum):
    SEARCH = 0
    VALIDATION = 1
    TEST = 2
    COMPARE = 3


def hash_seed(seed: int, *keys: int) -> int:
    """Return the search seed that a run's seed has for these keys."""
    return core.hash_keys(seed, *keys or (0,)) >> (64 - STREAM_SHIFT)


def seeds_from(stream: Stream, seed: int, *keys: int) -> Iterator[int]:
    """Yield distinct seeds of one stream. The first search seed is ``hash_seed(seed, *keys)``."""
    seen = set()
    for index in count():
        drawn = hash_seed(seed, *keys, index) if index else hash_seed(seed, *keys)
        if drawn not in seen:
            seen.add(drawn)
            yield stream << STREAM_SHIFT | drawn
