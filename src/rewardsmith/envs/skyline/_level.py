"""A level: a grid of tiles, and how fast and high its runner goes."""

from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks

TILE_PX = 32
EMPTY, SOLID, PLATFORM, SPIKES, ENEMY, CHECKPOINT, START, GOAL = TILES = ".#=^ECSG"

MAX_ROWS = 256
MAX_COLUMNS = 50_000
MAX_TILES = 2_000_000
MAX_CHECKPOINTS = 511
CHECKPOINT_SPACING = 50  # columns, in generated and imported levels

_FOLDER = resources.files(__package__) / "levels"


def built_in_levels() -> list[str]:
    return sorted(each.name.removesuffix(".txt") for each in _FOLDER.iterdir())


@dataclass(frozen=True)
class Level:
    """A level of Skyline Run.

    Attributes:
        rows: From the top, of equal length, in the tiles ``.`` air, ``#`` solid, ``=`` one-way
            platform, ``^`` spikes, ``E`` enemy, ``C`` checkpoint, ``S`` start and ``G`` goal.
        jump: The height of a full jump, in tiles.
        speed: The top speed, in pixels a tick.

    Raises:
        ValueError: The grid is ragged or too large, a tile is unknown, or the start, checkpoints
            and goal are not in that order from left to right.
    """

    name: str
    rows: tuple[str, ...]
    jump: float = 3.25
    speed: float = 4.0

    def __post_init__(self) -> None:
        if isinstance(self.rows, list):
            object.__setattr__(self, "rows", tuple(self.rows))
        if not (isinstance(self.rows, tuple) and all(isinstance(row, str) for row in self.rows)):
            raise ValueError(f"rows must be a string for each row, not {_checks.brief(self.rows)}")
        _checks.finite("jump", self.jump, 1, 8)
        _checks.finite("speed", self.speed, 1, 12)
        _checks.whole("the level's height", len(self.rows), 2, MAX_ROWS)
        width = _checks.whole("the level's width", len(self.rows[0]), 2, MAX_COLUMNS)
        _checks.whole("the level's number of tiles", width * len(self.rows), 4, MAX_TILES)
        for number, row in enumerate(self.rows, 1):
            if len(row) != width:
                raise ValueError(f"row {number} has {len(row)} tiles, but row 1 has {width}")
            if rest := row.lstrip(TILES):
                place = f"row {number}, column {width - len(rest) + 1}"
                raise ValueError(f"unknown tile {rest[0]!r} in {place}; the tiles are {TILES}")
        for tile, what in ((START, "start"), (GOAL, "goal")):
            if (count := len(self.find(tile))) != 1:
                raise ValueError(f"a level needs one {what}, {tile!r}; this one has {count}")
        _checks.whole("the number of checkpoints", len(self.find(CHECKPOINT)), 0, MAX_CHECKPOINTS)
        columns = [column for column, _ in self.spawns + self.find(GOAL)]
        if columns != sorted(set(columns)):
            raise ValueError(
                "the start, each checkpoint and the goal need columns of their own, in that order"
            )

    @classmethod
    def built_in(cls, name: str) -> Self:
        """Return ``"district01"``, ``"district02"`` or ``"district03"``."""
        file = _FOLDER / f"{_checks.choice('level', name, built_in_levels())}.txt"
        return cls(name, tuple(file.read_text(encoding="utf-8").split()))

    @cached_property
    def tiles(self) -> NDArray[np.str_]:
        """The grid, as [row, column]; read-only."""
        tiles = np.array(self.rows).view("U1").reshape(len(self.rows), -1)
        tiles.setflags(write=False)
        return tiles

    def find(self, tile: str) -> list[tuple[int, int]]:
        """Return the (column, row) of each such tile, from left to right."""
        return [(column, row) for column, row in np.argwhere(tile == self.tiles.T).tolist()]

    @cached_property
    def spawns(self) -> list[tuple[int, int]]:
        """The (column, row) of the start and then of each checkpoint."""
        return self.find(START) + self.find(CHECKPOINT)

    @cached_property
    def length_px(self) -> int:
        """The distance from the start to the goal."""
        return (self.find(GOAL)[0][0] - self.spawns[0][0]) * TILE_PX

    @property
    def tick_cap(self) -> int:
        """The longest that a run may last: 2.25 times a straight dash, and at least ten seconds."""
        return max(int(2.25 * self.length_px / self.speed), 600)
