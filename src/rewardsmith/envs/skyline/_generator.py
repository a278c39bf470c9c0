"""Levels made from a seed. The same arguments give the same level on every machine."""

from collections.abc import Callable

from rewardsmith import _checks
from rewardsmith.kernels import core

from ._builder import MAX_DIFFICULTY, LevelBuilder
from ._level import CHECKPOINT, CHECKPOINT_SPACING, GOAL, MAX_CHECKPOINTS, MAX_COLUMNS, START, Level
from ._pieces import PIECES
from ._solver import solve

GENERATOR_VERSION = 1  # raised by any change to the level that a seed gives

LENGTH = 200
DIFFICULTY = 3
MIN_LENGTH = 40
MIN_KINDS = 4  # of obstacle in a level; each step of difficulty adds one
ATTEMPTS = 20
STATES_PER_COLUMN = 300  # a level that needs more is too tight to be worth keeping


def generate_level(seed: int, *, length: int = LENGTH, difficulty: int = DIFFICULTY) -> Level:
    """Return a level that the solver has cleared at the novice skill, and so at every skill.

    Args:
        length: In columns.
        difficulty: From 1 to 5. It adds kinds of obstacle, enlarges them and packs them closer.
    """
    seed = _checks.seed(seed)
    length = _checks.whole("length", length, MIN_LENGTH, MAX_COLUMNS)
    difficulty = _checks.whole("difficulty", difficulty, 1, MAX_DIFFICULTY)
    for attempt in range(ATTEMPTS):
        builder = LevelBuilder(core.hash_keys(seed, difficulty, attempt), difficulty)
        _build(builder, length)
        level = Level(f"generated:{difficulty}:{length}, seed {seed}", builder.rows())
        outcome = solve(level, "novice", max_states=STATES_PER_COLUMN * length).outcome
        if outcome.cleared and not outcome.deaths:
            return level
    raise RuntimeError(f"{ATTEMPTS} drafts of {level.name} could not be cleared")


def _theme(builder: LevelBuilder) -> list[Callable[[LevelBuilder], None]]:
    """Draw the few kinds of obstacle that give a level its character, the first the commonest."""
    kinds = [piece for piece, least in PIECES.items() if least <= builder.difficulty]
    n_kinds = MIN_KINDS + builder.difficulty - 1
    chosen = [kinds.pop(builder.between(0, len(kinds) - 1)) for _ in range(n_kinds)]
    return [chosen[0], *chosen]


def _build(builder: LevelBuilder, length: int) -> None:
    theme = _theme(builder)
    n_stretches = min(max(length // CHECKPOINT_SPACING, 1), MAX_CHECKPOINTS + 1)
    builder.street(2)
    for stretch in range(1, n_stretches + 1):
        builder.street(1, CHECKPOINT if stretch > 1 else START)
        builder.street(3)
        end = (length - 3) * stretch // n_stretches
        misfits = 0
        while misfits < len(theme):
            built, height = len(builder.columns), builder.height
            builder.pick(theme)(builder)
            builder.street(builder.scaled(5, 2))
            if len(builder.columns) > end:
                del builder.columns[built:]
                builder.height = height
                misfits += 1
    builder.street(length - 3 - len(builder.columns))
    builder.street(1, GOAL)
    builder.street(2)
