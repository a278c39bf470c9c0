"""Skyline Run: a platformer, its levels, and NEAT's settings for playing it."""

from ._game import SKILLS, Game, Outcome, Runner, make_world, play
from ._level import Level, built_in_levels
from ._pool import LevelPool
from ._training import HAND_TUNED, SKYLINE_NEAT

__all__ = [
    "GAME_VERSION",
    "HAND_TUNED",
    "SKILLS",
    "SKYLINE_NEAT",
    "Game",
    "Level",
    "LevelPool",
    "Outcome",
    "Runner",
    "built_in_levels",
    "make_world",
    "play",
]

GAME_VERSION = 1  # raised by any change to the rules, the senses or the making of a level's table
