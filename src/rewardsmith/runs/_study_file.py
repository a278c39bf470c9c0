"""A run's settings as a TOML file (see docs/reference/study-file.md).

A task's keys are the keywords of the function that makes it, so no list of them is kept here.
"""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import structs

from rewardsmith import _checks, _files
from rewardsmith.envs import BUILT_IN, EXTERNAL, find_task
from rewardsmith.execution import Slurm
from rewardsmith.schedules import Reward
from rewardsmith.search import AUTO
from rewardsmith.tasks import BaseTask
from rewardsmith.tasks.command import CommandTask

from ._keywords import Keywords, convert, convert_all, keywords_of

STUDY = "study.toml"
COMMAND = CommandTask.kind
NO_SOURCE = "FILE.py:NAME"
NOT_OF_THE_SEARCH = {"task", "rewards", "settings", "options", "extensions", "out"}
NOT_OF_THE_SEARCH |= {"workers", "device", "cluster", "slurm"}
HEADING = "# This run's settings. To repeat it: rewardsmith evolve study.toml\n"
NO_SOURCE_HEADING = "# Its task was made in Python: say where it is, below or with --task.\n"


@dataclass(frozen=True)
class Extension:
    """A ``resume --budget`` after the run."""

    budget: int


@dataclass(frozen=True)
class StudyFile:
    """The settings of a run. ``options`` holds the keys that belong to its task."""

    task: str = "skyline"
    seed: int = 7
    preset: str | None = None
    budget: int | None = None
    search: str = AUTO
    width: int | None = None
    warm_start: str | Sequence[str] = ()
    model: str | None = None
    model_url: str | None = None
    goal: str | None = None
    workers: int | None = None
    device: str | None = None
    cluster: str | None = None
    slurm: Slurm | None = None
    out: str | None = None
    rewards: Mapping[str, float | Reward] = field(default_factory=dict)
    settings: Mapping[str, float | Reward] | Sequence[str] = ()
    extensions: Sequence[Extension] = ()
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path, task: str | None = None, default: str = task) -> Self:
        """Read a file, whose paths start from its own folder.

        Args:
            task: Replaces the one that it names.
            default: The task if it names none.

        Raises:
            ValueError: It is not TOML, or has an unknown key or a value of the wrong type.
        """
        text = _files.read_text(path)
        try:
            table = _anchored(tomllib.loads(text), path.parent)
            table |= {"task": task} if task else {}
            ours = keywords_of(cls)
            del ours["options"]
            table = _with_command(table, path.parent) if COMMAND in table else table
            name = convert_all({"task": table.setdefault("task", default)}, ours)["task"]
            for kind in ("rewards", "settings"):  # one by one, so that an error has the name
                for each, value in table[kind].items() if isinstance(table.get(kind), dict) else ():
                    convert(f"{kind}.{each}", value, float | Reward)
            convert_all(
                convert("slurm", table.get("slurm", {}), dict), keywords_of(Slurm), "slurm."
            )
            values = convert_all(table, _task_keywords(name) | ours)
            # Any other key could be the name of one of the user's rewards.
            keys = ours if name in BUILT_IN else ("budget", "seed", "workers") * (name in EXTERNAL)
            if misplaced := values.get("rewards", {}).keys() & keys:
                raise ValueError(f"{min(misplaced)} is no reward: put it above the first [table]")
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{path}: {error}") from None
        options = {key: values.pop(key) for key in table if key not in ours}
        return cls(**values, options=options)

    @classmethod
    def of(cls, task: BaseTask, **keys: Any) -> Self:
        """Return the settings in full, so that no later change of a default or a file matters."""
        keys["rewards"] = {name: x for name, x in task.rewards.items() if not x.is_setting}
        keys["settings"] = {
            name: structs.replace(x, is_setting=False) for name, x in task.settings.items()
        }
        if task.kind in EXTERNAL:
            return cls(task.kind, options=task.keywords(), **keys)
        if task.kind not in BUILT_IN:
            return cls(task.source or NO_SOURCE, **keys)
        lengths = {"horizon": task.horizon, "generations": task.generations, "period": task.period}
        keywords = _task_keywords(task.kind)
        options = {key: value for key, value in lengths.items() if key in keywords}
        return cls(task.kind, options=options | task.keywords(), **keys)

    def make_task(self, **typed: Any) -> BaseTask:
        """Return its task, under those of these options that are not None. A file's is run."""
        keywords = {**self.options, **{key: x for key, x in typed.items() if x is not None}}
        if self.task not in EXTERNAL:
            task = find_task(self.task, **keywords)
            return task.with_rewards(self.rewards).with_settings(self.settings)
        for option in keywords.keys() - _task_keywords(self.task):
            raise ValueError(f"--{option.replace('_', '-')} does not apply to a {self.task}")
        if self.task == COMMAND and not keywords.keys() >= {"run", "score"}:
            raise ValueError("a command needs a study file whose [command] has run and score")
        if not self.rewards:
            raise ValueError("there are no rewards: list them with their values, under [rewards]")
        keywords |= {"rewards": self.rewards, "settings": self.settings or None}
        return EXTERNAL[self.task](**keywords)

    def search_keywords(self) -> dict[str, Any]:
        """Return the keywords of ``evolve`` that decide a run's bytes."""
        keys = (each.name for each in fields(self))
        return {key: getattr(self, key) for key in keys if key not in NOT_OF_THE_SEARCH}

    def execution_keywords(self) -> dict[str, Any]:
        """Return those that say where it trains."""
        cluster = (self.cluster == "slurm" and self.slurm) or self.cluster
        return {"workers": self.workers, "device": self.device or "cpu", "cluster": cluster}

    def to_bytes(self) -> bytes:
        table = {each.name: getattr(self, each.name) or None for each in fields(self)}
        options = table.pop("options") or {}
        table |= {"seed": self.seed, **({COMMAND: options} if self.task == COMMAND else options)}
        heading = HEADING + NO_SOURCE_HEADING * (self.task == NO_SOURCE)
        return heading.encode() + msgspec.toml.encode(_without_none(msgspec.to_builtins(table)))


def note_extension(folder: Path, budget: int) -> None:
    """Add an extension to a run's file, if the run has one."""
    if (file := folder / STUDY).exists() and not file.is_symlink():
        addition = f"\n[[extensions]]\nbudget = {budget}\n"
        _files.replace(file, (_files.read_text(file) + addition).encode())


def _task_keywords(name: str) -> Keywords:
    if ".py" in name:
        return {}
    if name in EXTERNAL:
        return keywords_of(EXTERNAL[name])
    return keywords_of(BUILT_IN[_checks.choice("task", name, BUILT_IN)].make)


def _with_command(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Move the keys of ``[command]`` up, to where other tasks have theirs."""
    own = convert(COMMAND, table.pop(COMMAND), dict)
    if table.setdefault("task", COMMAND) != COMMAND:
        raise ValueError("give a task or a [command], not both")
    for key in sorted(own.keys() & {*table, *keywords_of(StudyFile)} - {"rewards", "settings"}):
        fault = "is given twice" if key in table else "goes above the first [table]"
        raise ValueError(f"{key} {fault}, and not in [command]")
    table |= own
    root = Path(convert("root", table.get("root", "."), str)).expanduser()
    return table | {"root": str((folder / root).absolute())}


def _anchored(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make ``out``, a task's file, and any other value that names a file start from ``folder``."""

    def anchor(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [anchor(key, each) for each in value]
        if not isinstance(value, str) or key in ("model", "goal"):
            return value
        path = Path.home() / value[2:] if value.startswith("~/") else folder / value
        is_file = "." in value and value != NO_SOURCE and (key == "task" or _is_file(path))
        return str(path) if is_file or key in ("out", "warm_start") else value

    return {key: anchor(key, value) for key, value in table.items()}


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (pathlib's raises for text too long to be a name)


def _without_none(value: Any) -> Any:
    """Leave out what is unset, which TOML has no word for."""
    if isinstance(value, dict):
        return {key: _without_none(each) for key, each in value.items() if each is not None}
    return list(map(_without_none, value)) if isinstance(value, list | tuple) else value
