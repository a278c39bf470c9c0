"""Finding a task by the name that a user typed or that a run stored."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rewardsmith import _checks
from rewardsmith.trial import BaseTask, TaskSpec

from ._from_file import load_task
from ._hungry_thirsty import HungryThirstyTask, hungry_thirsty
from ._shaping_grid import ShapingGridTask, shaping_grid
from ._skyline import SkylineTask, skyline
from ._skyline_neat_python import NeatPythonSkylineTask, skyline_neat_python
from ._user import Task


class BuiltIn(NamedTuple):
    make: Callable[..., BaseTask]  # its keywords are the options that apply to it
    restore: Callable[[TaskSpec], BaseTask]
    versions: Mapping[str, int]


BUILT_IN = {
    "skyline": BuiltIn(skyline, SkylineTask.restore, SkylineTask.versions),
    "skyline-neat-python": BuiltIn(
        skyline_neat_python, NeatPythonSkylineTask.restore, NeatPythonSkylineTask.versions
    ),
    "shaping-grid": BuiltIn(shaping_grid, ShapingGridTask.restore, ShapingGridTask.versions),
    "hungry-thirsty": BuiltIn(
        hungry_thirsty, HungryThirstyTask.restore, HungryThirstyTask.versions
    ),
}


def find_task(name: str, **options: Any) -> BaseTask:
    """Return a built-in task, or the one at ``FILE.py:NAME``. Options that are None are unset."""
    given = {option: value for option, value in options.items() if value is not None}
    built_in = None if ".py" in name else BUILT_IN[_checks.choice("task", name, BUILT_IN)]
    for option in given:
        if built_in is None or option not in inspect.signature(built_in.make).parameters:
            raise ValueError(f"--{option.replace('_', '-')} does not apply to the task {name}")
    return built_in.make(**given) if built_in else load_task(name)


def current_versions(kind: str) -> Mapping[str, int]:
    """Return the versions that this release has of the parts of a kind of task."""
    return BUILT_IN[kind].versions if kind in BUILT_IN else Task.versions


def restore_task(spec: TaskSpec) -> BaseTask:
    """Make a run's task again. For a task from a file, that runs the file."""
    if spec.kind in BUILT_IN:
        return BUILT_IN[spec.kind].restore(spec)
    if source := spec.options.get("source"):
        return load_task(source).with_rewards(spec.rewards)
    raise ValueError("this run's task was made in Python; pass it again, as in task=my_task")
