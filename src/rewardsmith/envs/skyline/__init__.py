"""Skyline Run: a platformer, its levels, and the task of training NEAT to play it."""

from ._family import Family
from ._game import SKILLS, Game, Outcome, Runner, make_world, play
from ._generator import generate_level
from ._level import GOAL, TILE_PX, Level, built_in_levels
from ._level_file import Reading, level_text, read_level
from ._neat_python_task import NeatPythonSkylineTask, skyline_neat_python
from ._pool import LevelLike, LevelPool, load_level
from ._solver import Solution, solve
from ._task import GAME_VERSION, SkylineAgent, SkylineTask, skyline
from ._threads import make_kernel
from ._training import HAND_TUNED, SKYLINE_NEAT

__all__ = [
    "GAME_VERSION",
    "GOAL",
    "HAND_TUNED",
    "SKILLS",
    "SKYLINE_NEAT",
    "TILE_PX",
    "Family",
    "Game",
    "Level",
    "LevelLike",
    "LevelPool",
    "NeatPythonSkylineTask",
    "Outcome",
    "Reading",
    "Runner",
    "SkylineAgent",
    "SkylineTask",
    "Solution",
    "built_in_levels",
    "generate_level",
    "level_text",
    "load_level",
    "make_kernel",
    "make_world",
    "play",
    "read_level",
    "skyline",
    "skyline_neat_python",
    "solve",
]
