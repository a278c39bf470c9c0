"""Tasks: a learner with its hand-tuned rewards and its true objective, built in or the user's."""

from ._catalogue import BUILT_IN, current_versions, find_task, restore_task
from ._hungry_thirsty import hungry_thirsty
from ._neat_python import neat_python_task
from ._objectives import OBJECTIVES, Objective
from ._shaping_grid import shaping_grid
from ._skyline import SkylineAgent, SkylineTask, skyline
from ._skyline_neat_python import skyline_neat_python
from ._stepping import Learner
from ._tabular import TabularAgent
from ._train import train
from ._user import Task
from ._world import WorldAgent, WorldTask

__all__ = [
    "BUILT_IN",
    "OBJECTIVES",
    "Learner",
    "Objective",
    "SkylineAgent",
    "SkylineTask",
    "TabularAgent",
    "Task",
    "WorldAgent",
    "WorldTask",
    "current_versions",
    "find_task",
    "hungry_thirsty",
    "neat_python_task",
    "restore_task",
    "shaping_grid",
    "skyline",
    "skyline_neat_python",
    "train",
]
