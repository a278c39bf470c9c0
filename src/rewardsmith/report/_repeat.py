"""The commands that repeat a run."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rewardsmith.learners.skyline import LevelPool, built_in_levels
from rewardsmith.runs import Settings, Stage
from rewardsmith.tasks import BUILT_IN

from ._words import is_skyline

FOLDER = "runs/again"


def repeat_commands(settings: Settings, stages: Sequence[Stage]) -> list[str]:
    """Return the commands that make the run anew; none if no options can describe its task."""
    try:
        words = ["rewardsmith", "evolve", *_task_options(settings)]
    except ValueError:
        return []
    size = ("--preset", settings.preset) if settings.preset else ("--budget", stages[0].budget)
    first = shlex.join(map(str, [*words, *size, "--seed", settings.seed, "--out", FOLDER]))
    return [first, *(f"rewardsmith resume {FOLDER} --budget {each.budget}" for each in stages[1:])]


def verify_command(settings: Settings, path: Path) -> str:
    """Return what repeats any run from its folder: a command, or Python for a task made there."""
    if settings.task.kind in BUILT_IN or settings.task.options.get("source"):
        return shlex.join(["rewardsmith", "verify", str(path)])
    return f"rewardsmith.verify({str(path)!r}, task=task)"


def _task_options(settings: Settings) -> Iterator[str]:
    spec = settings.task
    values = {name: reward.value for name, reward in spec.rewards.items()}
    defaults: Mapping[str, float] = {}  # of a user's task, only its file knows them
    if spec.kind in BUILT_IN:
        options = _skyline_options(spec.options) if is_skyline(spec) else {}
        task = BUILT_IN[spec.kind].make(**options)
        defaults, task = task.hand_tuned, task.with_rewards(values)
        settings.check_task(task.for_smoke() if settings.preset == "smoke" else task)
        for option, text in ({"task": spec.kind} | options).items():
            yield from (f"--{option}", text)
    elif source := spec.options.get("source"):
        yield from ("--task", source)
    else:
        raise ValueError("the task was made in Python")
    for name, value in values.items():
        if value != defaults.get(name):
            yield from ("--reward", f"{name}={value!r}".removesuffix(".0"))


def _skyline_options(stored: Mapping[str, Any]) -> dict[str, str]:
    name = LevelPool.from_options(stored).name
    if name not in built_in_levels():
        raise ValueError("the level is not built in")
    return {"level": name, "skill": stored["skill"]}
