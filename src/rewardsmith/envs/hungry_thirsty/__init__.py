"""Hungry-Thirsty: a Q-learner that must drink before it can eat."""

from ._task import HungryThirstyTask, hungry_thirsty
from ._world import LAYOUTS, STATUSES, hungry_thirsty_panels, hungry_thirsty_world

__all__ = [
    "LAYOUTS",
    "STATUSES",
    "HungryThirstyTask",
    "hungry_thirsty",
    "hungry_thirsty_panels",
    "hungry_thirsty_world",
]
