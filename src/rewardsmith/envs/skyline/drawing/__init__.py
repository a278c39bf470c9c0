"""Skyline Run as pixel art, at half the game's resolution.

A ``Replay`` records the moments of a run. A ``Painter`` lists the sprites that show a moment, and
``compose`` pastes such a list. GIF frames, Gymnasium's frames and pictures of a whole level are all
made that way, and the report's player is handed the same lists.
"""

from .._replay import TICKS_PER_SECOND, Moment, Replay, find_deaths
from ._gif import write_gif
from ._painter import FRAME_SIZE, VIEW, Painter, Placement, compose
from ._png import write_png
from ._sprites import SHRINK, TILE, Sprite

__all__ = [
    "FRAME_SIZE",
    "SHRINK",
    "TICKS_PER_SECOND",
    "TILE",
    "VIEW",
    "Moment",
    "Painter",
    "Placement",
    "Replay",
    "Sprite",
    "compose",
    "find_deaths",
    "write_gif",
    "write_png",
]
