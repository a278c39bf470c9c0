"""A trial is one training: a schedule sets the rewards, a learner learns, an objective judges.

It is a pure function of task, schedule and seed, which is why workers, resuming and verifying all
give the same bytes.
"""

from ._controller import Controller
from ._home import Home
from ._lab import Job, Lab, Listener
from ._learners import Learners, NativeLearners
from ._population import Move
from ._progress import Progress, Scale
from ._ray import RayExecutor
from ._rewards import Reward, as_rewards
from ._schedule import Schedule, ScheduleLike, as_schedule, load_schedule
from ._seeds import Stream, hash_seed, seeds_from
from ._settings import Offer, SettingsLike, as_setting
from ._steering import N_SIGNALS, Steering
from ._table import Table
from ._task import BaseTask, TaskSpec
from ._trial import Training, Trial
from ._workers import check_workers

__all__ = [
    "N_SIGNALS",
    "BaseTask",
    "Controller",
    "Home",
    "Job",
    "Lab",
    "Learners",
    "Listener",
    "Move",
    "NativeLearners",
    "Offer",
    "Progress",
    "RayExecutor",
    "Reward",
    "Scale",
    "Schedule",
    "ScheduleLike",
    "SettingsLike",
    "Steering",
    "Stream",
    "Table",
    "TaskSpec",
    "Training",
    "Trial",
    "as_rewards",
    "as_schedule",
    "as_setting",
    "check_workers",
    "hash_seed",
    "load_schedule",
    "seeds_from",
]
