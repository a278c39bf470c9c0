"""Finding a task by the name that a user typed or that a run stored."""

import inspect
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from rewardsmith import _checks
from rewardsmith.tasks import BaseTask, ExternalTask, Task, TaskSpec, load_task
from rewardsmith.tasks.command import CommandTask

from ._built_in import BuiltInTask


class BuiltIn(NamedTuple):
    """A world's folder, which is imported when first needed, and two of its names."""

    folder: str
    function: str
    task_class: str

    @property
    def make(self) -> Callable[..., BaseTask]:
        """Its keywords are the options that apply to the task."""
        return getattr(import_module(f"{__package__}.{self.folder}"), self.function)  # type: ignore[no-any-return]

    @property
    def kind(self) -> type[BuiltInTask]:
        return getattr(import_module(f"{__package__}.{self.folder}"), self.task_class)  # type: ignore[no-any-return]


BUILT_IN = {
    "skyline": BuiltIn("skyline", "skyline", "SkylineTask"),
    "skyline-neat-python": BuiltIn("skyline", "skyline_neat_python", "NeatPythonSkylineTask"),
    "shaping-grid": BuiltIn("shaping_grid", "shaping_grid", "ShapingGridTask"),
    "hungry-thirsty": BuiltIn("hungry_thirsty", "hungry_thirsty", "HungryThirstyTask"),
}

# These are the user's, but their keywords are all there is to them.
EXTERNAL: dict[str, type[ExternalTask]] = {each.kind: each for each in (CommandTask, ExternalTask)}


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
    return BUILT_IN[kind].kind.versions if kind in BUILT_IN else Task.versions


def restore_task(spec: TaskSpec) -> BaseTask:
    """Make a run's task again. For a task from a file, that runs the file."""
    if spec.kind in BUILT_IN:
        return BUILT_IN[spec.kind].kind.restore(spec)
    if spec.kind in EXTERNAL:
        return EXTERNAL[spec.kind].restore(spec)
    if source := spec.options.get("source"):
        return load_task(source).with_rewards(spec.rewards)
    raise ValueError("this run's task was made in Python; pass it again, as in task=my_task")
