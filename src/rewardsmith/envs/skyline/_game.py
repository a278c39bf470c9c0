"""Playing Skyline Run: one runner a tick at a time, or many genomes at once."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from rewardsmith import _checks
from rewardsmith.kernels import core
from rewardsmith.kernels.portable import skyline_rules as rules
from rewardsmith.kernels.portable.skyline_table import PIXEL
from rewardsmith.neat import Genome

from ._level import TILE_PX, Level
from ._table import SKY_ROWS, Words, make_table

if TYPE_CHECKING:
    from rewardsmith.kernels._core import SkylineWorld

SKILLS = {"expert": 1, "skilled": 3, "novice": 6}  # ticks for which an action is held

_TABLES: WeakKeyDictionary[Level, Words] = WeakKeyDictionary()


class Outcome(NamedTuple):
    """How a run ended, before any reward is applied."""

    max_px: int
    checkpoints: int
    cleared: bool
    ticks: int
    deaths: int

    @classmethod
    def from_native(cls, row: Sequence[float]) -> Self:
        ticks, max_px, cleared, _, _, _, checkpoints, _, _, minus_deaths = map(int, row)
        return cls(max_px, checkpoints, bool(cleared), ticks, -minus_deaths)


class Runner(NamedTuple):
    """The runner's centre, in pixels from the level's top left, and its speed in pixels a tick."""

    x: float
    y: float
    vx: float
    vy: float
    on_ground: bool


def hold_of(skill: str) -> int:
    """Return the ticks for which a runner of this skill holds an action."""
    return SKILLS[_checks.choice("skill", skill, SKILLS)]


def table_of(level: Level) -> Words:
    """Return a level's table, which is made once and kept for as long as the level is."""
    if not isinstance(level, Level):
        raise ValueError(
            "level must be a Level, as from Level.built_in or read_level(path).level, "
            f"not {_checks.brief(level)}"
        )
    if (table := _TABLES.get(level)) is None:
        table = _TABLES[level] = make_table(level)
    return table


def make_world(levels: Sequence[Level], skill: str) -> SkylineWorld:
    """Return a world whose variants are these levels."""
    hold = hold_of(skill)
    tables = [table_of(level) for level in levels]
    starts = np.cumsum([0] + [len(table) for table in tables])
    _checks.whole("the levels' total size", starts[-1], 1, 2**31 - 1)
    return core.SkylineWorld(np.concatenate(tables), starts[:-1].astype(np.int32), hold)


def play(level: Level, genomes: Sequence[Genome], skill: str = "expert") -> list[Outcome]:
    """Return each genome's outcome. The genomes must have the same shape."""
    if not genomes:
        return []
    if any(genome.shape != genomes[0].shape for genome in genomes):
        raise ValueError("the genomes differ in their inputs, outputs or recurrence")
    genes = [genome.to_native() for genome in genomes]
    batch = core.GenomeBatch(make_world([level], skill), genomes[0].shape, genes)
    return [Outcome.from_native(row) for row in batch.play(0, 0).tolist()]


class Game:
    """One run of a level. An action is a sum of ``LEFT``, ``RIGHT`` and ``JUMP``.

    Attributes:
        reset: Starts the run again.
        observe: Returns the runner's senses.
        buttons: Turns a network's outputs into an action.
        tick: Plays an action for one tick, and says whether the run goes on.
    """

    LEFT, RIGHT, JUMP = rules.LEFT, rules.RIGHT, rules.JUMP

    def __init__(self, level: Level) -> None:
        self.level = level
        self._game = core.SkylineGame(make_world([level], "expert"), 0)
        self.reset = self._game.reset
        self.observe = self._game.observe
        self.buttons = self._game.buttons
        self.tick = self._game.tick

    @property
    def state(self) -> dict[str, int]:
        """Every field of the rules' state, in the rules' units."""
        return dict(zip(rules.Runners._fields, self._game.fields(), strict=True))

    @property
    def runner(self) -> Runner:
        """Where the runner is, in pixels from the level's top left, and how it moves."""
        state = self.state
        x, y, vx, vy = (state[name] / PIXEL for name in ("x", "y", "vx", "vy"))
        return Runner(x, y - SKY_ROWS * TILE_PX, vx, vy, state["footing"] == rules.COYOTE_TICKS)

    @property
    def outcome(self) -> Outcome:
        """The outcome so far."""
        return Outcome.from_native(self._game.outcome())
