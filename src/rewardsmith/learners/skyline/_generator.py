"""Levels made from a seed. The same arguments give the same level on every machine."""

from collections.abc import Callable

from rewardsmith import _checks
from rewardsmith.kernels import core

from ._level import CHECKPOINT, CHECKPOINT_SPACING, GOAL, MAX_CHECKPOINTS, MAX_COLUMNS, START, Level
from ._pieces import PIECES
from ._site import MAX_DIFFICULTY, Site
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
        site = Site(core.hash_keys(seed, difficulty, attempt), difficulty)
        _build(site, length)
        level = Level(f"generated:{difficulty}:{length}, seed {seed}", site.rows())
        outcome = solve(level, "novice", max_states=STATES_PER_COLUMN * length).outcome
        if outcome.cleared and not outcome.deaths:
            return level
    raise RuntimeError(f"{ATTEMPTS} drafts of {level.name} could not be cleared")


def _theme(site: Site) -> list[Callable[[Site], None]]:
    """Draw the few kinds of obstacle that give a level its character, the first the commonest."""
    kinds = [piece for piece, least in PIECES.items() if least <= site.difficulty]
    n_kinds = MIN_KINDS + site.difficulty - 1
    chosen = [kinds.pop(site.between(0, len(kinds) - 1)) for _ in range(n_kinds)]
    return [chosen[0], *chosen]


def _build(site: Site, length: int) -> None:
    theme = _theme(site)
    n_stretches = min(max(length // CHECKPOINT_SPACING, 1), MAX_CHECKPOINTS + 1)
    site.street(2)
    for stretch in range(1, n_stretches + 1):
        site.street(1, CHECKPOINT if stretch > 1 else START)
        site.street(3)
        end = (length - 3) * stretch // n_stretches
        misfits = 0
        while misfits < len(theme):
            built, height = len(site.columns), site.height
            site.pick(theme)(site)
            site.street(site.scaled(5, 2))
            if len(site.columns) > end:
                del site.columns[built:]
                site.height = height
                misfits += 1
    site.street(length - 3 - len(site.columns))
    site.street(1, GOAL)
    site.street(2)
