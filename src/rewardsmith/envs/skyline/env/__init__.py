"""Skyline Run as the Gymnasium environment ``SkylineRun-v0``, for other trainers.

The single environment and the vector one are both a batch of runners in the kernel that trains
NEAT, so there is one set of rules. This package needs the ``gymnasium`` extra.
"""

from ._env import SkylineEnv
from ._runners import TERMS
from ._vector import SkylineVectorEnv

__all__ = ["TERMS", "SkylineEnv", "SkylineVectorEnv"]
