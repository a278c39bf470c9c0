"""A schedule sets the rewards during a training: constants, a table, a controller or a program.

Each is a subclass of ``Schedule``, and all have one tagged form on disk.
"""

from ._constants import Constants
from ._controller import Controller
from ._evaluator import Evaluator
from ._kinds import AnySchedule, ScheduleLike, as_schedule, from_format_1, load_schedule
from ._program import NO_BONUS, Program, checked_gamma
from ._progress import Progress, Scale
from ._rewards import (
    MAX_SIZE,
    Reward,
    as_reward,
    as_rewards,
    filled_in,
    moved,
    rewards_at,
    settings_among,
)
from ._schedule import MAX_GENERATIONS, Schedule
from ._steering import N_SIGNALS, Steering
from ._table import Table

__all__ = [
    "MAX_GENERATIONS",
    "MAX_SIZE",
    "NO_BONUS",
    "N_SIGNALS",
    "AnySchedule",
    "Constants",
    "Controller",
    "Evaluator",
    "Program",
    "Progress",
    "Reward",
    "Scale",
    "Schedule",
    "ScheduleLike",
    "Steering",
    "Table",
    "as_reward",
    "as_rewards",
    "as_schedule",
    "checked_gamma",
    "filled_in",
    "from_format_1",
    "load_schedule",
    "moved",
    "rewards_at",
    "settings_among",
]
