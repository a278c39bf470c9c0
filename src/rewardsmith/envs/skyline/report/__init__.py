"""Skyline Run's part of a report: both sides' best runners, and where runners die."""

from ._deaths import DeathMap
from ._player import player

__all__ = ["DeathMap", "player"]
