"""Tabular worlds, in which claims about rewards can be checked exactly.

A ``TabularWorld`` lists its transitions; a ``GridWorld`` or a Gymnasium environment can be turned
into one. One kernel runs Q-learning and Sarsa over any such list, and ``value_iteration`` gives the
answer that they should reach.
"""

from ._conversion import as_table
from ._drawing import Panel, make_panel
from ._grid import GridWorld
from ._kernel import Sampler
from ._lives import RATES, TABULAR_VERSION, Learning, Lives, make_sampler
from ._moves import ACTION_NAMES, MOVES, Cell
from ._planning import Solution, value_iteration
from ._policy import UNLEARNED, display_policy, greedy_walk, grid_panel, policy_rows
from ._shaping import shape_rewards
from ._training import train_q_learning
from ._world import Doubles, TabularWorld

__all__ = [
    "ACTION_NAMES",
    "MOVES",
    "RATES",
    "TABULAR_VERSION",
    "UNLEARNED",
    "Cell",
    "Doubles",
    "GridWorld",
    "Learning",
    "Lives",
    "Panel",
    "Sampler",
    "Solution",
    "TabularWorld",
    "as_table",
    "display_policy",
    "greedy_walk",
    "grid_panel",
    "make_panel",
    "make_sampler",
    "policy_rows",
    "shape_rewards",
    "train_q_learning",
    "value_iteration",
]
