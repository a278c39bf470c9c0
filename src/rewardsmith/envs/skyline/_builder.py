"""A level under construction, built from left to right with seeded choices."""

from collections.abc import Sequence

from rewardsmith.kernels import core

from ._level import EMPTY, SOLID

N_ROWS = 14
LOWEST, HIGHEST = 2, 7  # of the street, in tiles; a piece may reach 7 tiles above it
MAX_DIFFICULTY = 5


class LevelBuilder:
    """The columns built so far, each from the bottom up, and the height of the street."""

    def __init__(self, key: int, difficulty: int) -> None:
        self.difficulty = difficulty
        self.columns: list[str] = []
        self.height = LOWEST + 1
        self._key = key

    def between(self, low: int, high: int) -> int:
        """Draw a whole number from ``low`` to ``high``."""
        self._key = core.hash_keys(self._key, 0)
        return low + self._key % (high - low + 1)

    def pick[T](self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def scaled(self, easiest: int, hardest: int) -> int:
        """Draw a size near the one that lies at this difficulty between the two."""
        low, high = sorted((easiest, hardest))
        steps = MAX_DIFFICULTY - 1
        exact = easiest * steps + (hardest - easiest) * (self.difficulty - 1)
        return min(max((exact + self.between(-1, steps)) // steps, low), high)

    def shift(self, rise: int) -> None:
        self.height = min(max(self.height + rise, LOWEST), HIGHEST)

    def street(self, width: int, above: str = "") -> None:
        """Add columns of ground with these tiles on it, from the bottom up."""
        self._add(width, SOLID * self.height + above)

    def pit(self, width: int, above: str = "") -> None:
        """Add columns with no ground. The tiles begin level with the street's top tile."""
        self._add(width, EMPTY * (self.height - 1) + above)

    def rows(self) -> tuple[str, ...]:
        return tuple(map("".join, zip(*self.columns, strict=True)))[::-1]

    def _add(self, width: int, column: str) -> None:
        self.columns += [column.ljust(N_ROWS, EMPTY)] * width
