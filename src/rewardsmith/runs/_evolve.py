"""Starting a run, and taking one up again."""

import os
import time
from collections.abc import Sequence
from concurrent.futures import Executor
from importlib.metadata import version
from pathlib import Path
from typing import Literal, overload

from msgspec import structs

from rewardsmith import _checks
from rewardsmith.search import (
    DEFAULT_SEARCH,
    MIN_BUDGET,
    SEARCH_VERSION,
    SMOKE_PLAN,
    Observer,
    Plan,
    Study,
    make_plan,
    plan_for,
)
from rewardsmith.tasks import current_versions, find_task, restore_task
from rewardsmith.trial import BaseTask

from ._format import Settings, Stage
from ._reader import Run
from ._result import Result
from ._sides import Keeper
from ._study_file import StudyFile
from ._venue import Venue
from ._writer import Writer, created, locked

PathLike = str | os.PathLike[str]

SMOKE = "smoke"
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
    cluster: str | None = ...,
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
    cluster: str | None = None,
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
        cluster: The address of a Ray cluster to train on.
        executor: Any ``concurrent.futures.Executor`` to train on. It is left open.
        out: A folder to keep the run in. Without one, nothing is written.
        observers: Told of each step, to show progress.
        dry_run: Train nothing, and return how the budget would be split.

    Raises:
        ValueError: A setting is wrong, or ``out`` already holds a run.
        LearnerError: The user's learner raised an exception. Finished trainings stay in ``out``.
    """
    if not isinstance(task, BaseTask):
        raise ValueError(f"task must be a Task or a built-in one such as skyline(), not {task!r}")
    if all(reward.is_fixed for reward in task.rewards.values()):
        raise ValueError("no reward can move: each is a plain 0 or has low == high")
    venue = Venue(workers, device, cluster, executor)
    seed = _checks.seed(seed)
    name = _checks.choice("preset", "quick" if preset is None else preset, [SMOKE, *task.presets])
    given = task
    needs_pilot = task.scale(seed) is None
    if name != SMOKE:
        total = task.presets[name] if budget is None else budget
        plan = make_plan(total, needs_pilot=needs_pilot)
    elif budget is None:
        task = task.for_smoke()
        plan = structs.replace(SMOKE_PLAN, pilot_seeds=SMOKE_PILOT_SEEDS * needs_pilot)
        total = plan.trainings
    else:
        raise ValueError("the smoke preset has a fixed size, so it takes no budget")
    plan = plan_for(search, task, plan)
    if dry_run:
        return plan

    task = venue.admit(task)
    stage = Stage(int(total), plan)
    sized_by = name if budget is None else None
    settings = Settings(task.spec(), seed, sized_by, SEARCH_VERSION, version("rewardsmith"), search)
    if out is None:
        with venue.opened() as venue:
            start, keeper = time.perf_counter(), Keeper()
            study = conduct(task, settings, [stage], venue, [keeper, *observers])
            seconds = time.perf_counter() - start
        return Result.of(
            study.conclusions[-1], study.stats, seconds, settings, None, keeper.entries
        )
    size = {"preset": name} if budget is None else {"budget": stage.budget}
    file = StudyFile.of(given, seed=seed, search=search, workers=workers and int(workers), **size)
    with (
        venue.opened() as venue,
        created(Path(out), settings, stage, file.to_bytes()),
        Run(out) as run,
    ):
        return _carry_on(run, task, None, venue, observers)


def resume(
    path: PathLike,
    *,
    task: BaseTask | str | None = None,
    budget: int | None = None,
    workers: int | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    executor: Executor | None = None,
    observers: Sequence[Observer] = (),
) -> Result:
    """Finish an interrupted run, with the bytes that it would have had.

    Args:
        task: The run's task, or its ``FILE.py:NAME``, if it was made in Python or has moved.
        budget: A larger total to extend the run to. It searches on and is tested on new seeds.

    Raises:
        ValueError: The run is damaged, in use, or from other versions, or the task has changed.
    """
    venue = Venue(workers, device, cluster, executor)
    with Run(path) as run:
        run.check()
        with locked(run.path), venue.opened() as venue:
            admitted = venue.admit(task_of(run, task))
            return _carry_on(run, admitted, _extension(run, admitted, budget), venue, observers)


def task_of(run: Run, given: BaseTask | str | None) -> BaseTask:
    """Return the task that will repeat a run's trainings."""
    settings = run.settings
    settings.check_versions(current_versions(settings.task.kind))
    if isinstance(given, str):
        given = find_task(given).with_rewards(settings.task.rewards)
    task = given or restore_task(settings.task)
    if settings.preset == SMOKE:
        task = task.for_smoke()
    settings.check_task(task)
    return task


def conduct(
    task: BaseTask,
    settings: Settings,
    stages: Sequence[Stage],
    venue: Venue,
    observers: Sequence[Observer],
    folder: Path | None = None,
) -> Study:
    for observer in observers:
        observer.planned([stage.plan for stage in stages])
    with venue.lab(task, observers, folder) as lab:
        study = Study(lab, settings.seed, observers, settings.search)
        for stage in stages:
            study.run_stage(stage.plan, stage.budget)
    return study


def _extension(run: Run, task: BaseTask, budget: int | None) -> Stage | None:
    last = run.stages[-1]
    if budget is None or _checks.whole("budget", budget, 1, 2**62) == last.budget:
        return None
    if budget < last.budget + MIN_BUDGET:
        raise ValueError(
            f"the run's budget is already {last.budget:,}, and the new one is a total: "
            f"it must be at least {last.budget + MIN_BUDGET:,}, not {budget:,}"
        )
    plan = make_plan(budget - last.budget, needs_pilot=False, earlier=last.plan)
    return Stage(int(budget), plan_for(run.settings.search, task, plan, last.plan))


def _carry_on(
    run: Run,
    task: BaseTask,
    extension: Stage | None,
    venue: Venue,
    observers: Sequence[Observer],
) -> Result:
    with Writer(run) as writer:
        if extension:
            writer.add_stage(extension)
        conduct(task, run.settings, run.stages, venue, [writer, *observers], run.path / "trials")
    return run.result()
