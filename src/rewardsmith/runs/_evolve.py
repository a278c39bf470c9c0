"""Searching for a task's rewards."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, Literal, NamedTuple, overload

from msgspec import structs

from rewardsmith import _checks
from rewardsmith._files import PathLike
from rewardsmith.execution import ExecutionOptions, Slurm
from rewardsmith.search import (
    DEFAULT_SEARCH,
    MAX_BUDGET,
    MIN_BUDGET,
    SEARCHES,
    SMOKE,
    SMOKE_PLAN,
    Observer,
    Plan,
    Stage,
)
from rewardsmith.tasks import BaseTask

from ._format import Settings
from ._result import Result
from ._start import start
from ._study_file import StudyFile

SMOKE_PILOT_SEEDS = 3


@overload
def evolve(
    task: BaseTask,
    *,
    seed: int = ...,
    preset: str | None = ...,
    budget: int | None = ...,
    search: str = ...,
    workers: int | None = ...,
    device: str = ...,
    cluster: str | Slurm | None = ...,
    executor: Executor | None = ...,
    out: PathLike | None = ...,
    observers: Sequence[Observer] = ...,
    dry_run: Literal[False] = ...,
) -> Result: ...
@overload
def evolve(
    task: BaseTask,
    *,
    preset: str | None = ...,
    budget: int | None = ...,
    search: str = ...,
    dry_run: Literal[True],
) -> Plan: ...
def evolve(
    task: BaseTask,
    *,
    seed: int = 7,
    preset: str | None = None,
    budget: int | None = None,
    search: str = DEFAULT_SEARCH,
    workers: int | None = None,
    device: str = "cpu",
    cluster: str | Slurm | None = None,
    executor: Executor | None = None,
    out: PathLike | None = None,
    observers: Sequence[Observer] = (),
    dry_run: bool = False,
) -> Result | Plan:
    """Search for a controller, pick one on validation seeds, and test it against the baseline.

    Args:
        seed: With the task and budget, it fixes every byte of a built-in task's run.
        preset: ``"smoke"``, which tests nothing, ``"quick"`` (the default) or ``"full"``.
        budget: The most trainings to spend on all phases, in place of a preset's.
        search: ``"neat"`` evolves a controller, ``"constants"`` plain numbers, and ``"pbt"``
            finds a timetable by population-based training.
        workers: Trainings at once: by default one for each core, or one for a Python learner.
        device: ``"cpu"``, or ``"cuda"`` for a GPU. The bytes are the same.
        cluster: The address of a Ray cluster to train on, ``"slurm"``, or a ``Slurm``.
        executor: Any ``concurrent.futures.Executor`` to train on. It is left open.
        out: A folder to keep the run in. Without one, nothing is written.
        observers: Told of each step, to show progress.
        dry_run: Train nothing, and return how the budget would be split.

    Raises:
        ValueError: A setting is wrong, or ``out`` already holds a run.
        LearnerError: The baseline cannot finish, or most trainings raise. Those that finished
            stay in ``out``.
    """
    options = ExecutionOptions(workers, device, cluster, executor)
    task, settings, stage, study = prepare(task, seed, preset, budget, search)
    if dry_run:
        return stage.plan
    study = replace(study, workers=workers and int(workers), slurm=options.slurm)
    return start(options.place(task), settings, stage, options, observers, out, study)


class Prepared(NamedTuple):
    task: BaseTask
    settings: Settings
    stage: Stage
    study: StudyFile


def prepare(
    task: BaseTask,
    seed: int = 7,
    preset: str | None = None,
    budget: int | None = None,
    search: str = DEFAULT_SEARCH,
) -> Prepared:
    """Check all that decides a run's bytes. A ``Study`` takes each of these keywords too."""
    if not isinstance(task, BaseTask):
        raise ValueError(f"task must be a Task or a built-in one such as skyline(), not {task!r}")
    if all(reward.is_fixed for reward in task.rewards.values()):
        raise ValueError("no reward can move: each is a plain 0 or has low == high")
    seed = _checks.seed(seed)
    preset = _checks.choice("preset", "quick" if preset is None else preset, [SMOKE, *task.presets])
    stage = _first_stage(task, preset, budget, search)
    size: dict[str, Any] = {"preset": preset} if budget is None else {"budget": stage.budget}
    study = StudyFile.of(task, seed=seed, search=search, **size)
    task = task.for_smoke() if preset == SMOKE else task
    settings = Settings.of(task, seed, size.get("preset"), search=stage.plan.search)
    return Prepared(task, settings, stage, study)


def _first_stage(task: BaseTask, preset: str, budget: int | None, search: str) -> Stage:
    kind = SEARCHES[_checks.choice("search", search, SEARCHES)]
    if preset != SMOKE:
        total = task.presets[preset] if budget is None else budget
        total = _checks.whole("budget", total, MIN_BUDGET, MAX_BUDGET)
        return Stage(total, kind.plan(task, total))
    if budget is not None:
        raise ValueError("the smoke preset has a fixed size, so it takes no budget")
    kind.plan(task, MIN_BUDGET)  # refuses a task that the search cannot work on
    pilots = SMOKE_PILOT_SEEDS * (task.scale(0) is None)
    plan = structs.replace(SMOKE_PLAN, search=kind.name, pilot_seeds=pilots)
    return Stage(plan.trainings, plan)
