"""Tasks: what a task and a trial are, and the adapters that make a task of a user's code.

A task is a learner with its hand-tuned rewards and its true objective. A trial is one training.
"""

from ._curves import Curve, Curves
from ._external import ExternalTask
from ._from_file import load_task
from ._learners import Learners, NativeLearners
from ._mutation import mutation_specs
from ._neat_python import neat_python_task
from ._objectives import OBJECTIVES, Objective, late_mean
from ._seeds import Stream, hash_seed, seeds_from
from ._settings import SettingsLike, SettingSpec
from ._signals import Bonus
from ._stepping import Learner, PythonLearners
from ._task import WORKER_VARIABLE, BaseTask, TaskSpec
from ._train import train
from ._training_batch import Agents, BatchLearners, batch_size, genome_of, networks_of
from ._trial import Trial, TrialResult
from ._user import OwnTask, Task

__all__ = [
    "OBJECTIVES",
    "WORKER_VARIABLE",
    "Agents",
    "BaseTask",
    "BatchLearners",
    "Bonus",
    "Curve",
    "Curves",
    "ExternalTask",
    "Learner",
    "Learners",
    "NativeLearners",
    "Objective",
    "OwnTask",
    "PythonLearners",
    "SettingSpec",
    "SettingsLike",
    "Stream",
    "Task",
    "TaskSpec",
    "Trial",
    "TrialResult",
    "batch_size",
    "genome_of",
    "hash_seed",
    "late_mean",
    "load_task",
    "mutation_specs",
    "neat_python_task",
    "networks_of",
    "seeds_from",
    "train",
]
