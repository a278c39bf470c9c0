"""Tabular worlds, in which claims about rewards can be checked exactly.

A ``TabularWorld`` lists its transitions. One kernel runs Q-learning and Sarsa over any such list.
"""

from ._drawing import Panel
from ._hungry_thirsty import LAYOUTS, STATUSES, hungry_thirsty_panels, hungry_thirsty_world
from ._lives import TABULAR_VERSION, Learning, Lives, make_sampler
from ._world import TabularWorld

__all__ = [
    "LAYOUTS",
    "STATUSES",
    "TABULAR_VERSION",
    "Learning",
    "Lives",
    "Panel",
    "TabularWorld",
    "hungry_thirsty_panels",
    "hungry_thirsty_world",
    "make_sampler",
]
