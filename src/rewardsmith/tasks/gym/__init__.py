"""A Gymnasium environment as a task. This package needs the ``gymnasium`` extra.

``GymTask`` names the true objective and the rewards, and makes sure that the hand-tuned ones are
what the environment really pays. ``GymNeat`` or ``GymSB3`` then learns in a ``ShapedEnv``, which
pays whatever the schedule asks for.
"""

# ruff: noqa: E402
from rewardsmith import _extras

_extras.require("gymnasium", "gymnasium")

from ._episodes import Episode
from ._neat import GymNeat
from ._policy import Policy
from ._sb3 import GymSB3
from ._shaped import ShapedEnv
from ._task import GymTask
from ._terms import Step

__all__ = ["Episode", "GymNeat", "GymSB3", "GymTask", "Policy", "ShapedEnv", "Step"]
