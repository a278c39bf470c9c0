"""Worlds that users write as three plain functions, for one agent, and that Numba compiles.

A ``World`` holds the functions and can play them in CPython, which is how mistakes are explained.
``CompiledRules`` turns them into the table that the native rollout drives. Only that imports Numba.
"""

from ._compiled import CompiledRules
from ._random import normal, uniform
from ._reference import State, dry_run, play
from ._task import WorldAgent, WorldTask
from ._world import World

__all__ = [
    "CompiledRules",
    "State",
    "World",
    "WorldAgent",
    "WorldTask",
    "dry_run",
    "normal",
    "play",
    "uniform",
]
