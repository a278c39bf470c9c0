"""Skyline Run: a platformer, its levels, and NEAT's settings for playing it."""

from ._family import Family
from ._game import SKILLS, Game, Outcome, Runner, make_world, play
from ._generator import generate_level
from ._level import GOAL, TILE_PX, Level, built_in_levels
from ._level_file import Reading, level_text, read_level
from ._pool import LevelLike, LevelPool, load_level
from ._solver import Solution, solve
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
    "Outcome",
    "Reading",
    "Runner",
    "Solution",
    "built_in_levels",
    "generate_level",
    "level_text",
    "load_level",
    "make_kernel",
    "make_world",
    "play",
    "read_level",
    "solve",
]

GAME_VERSION = 1  # raised by any change to the rules, the senses or the making of a level's table
