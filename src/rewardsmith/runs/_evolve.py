"""Searching for a task's rewards."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Literal, overload

from rewardsmith._files import PathLike
from rewardsmith.execution import ExecutionOptions, Slurm
from rewardsmith.search import AUTO, Observer, Plan
from rewardsmith.tasks import BaseTask

from ._planning import plan_run
from ._result import Result
from ._start import start
from ._warm_start import WarmStart


@overload
def evolve(
    task: BaseTask,
    *,
    seed: int = ...,
    preset: str | None = ...,
    budget: int | None = ...,
    search: str = ...,
    width: int | None = ...,
    warm_start: WarmStart = ...,
    model: str | None = ...,
    model_url: str | None = ...,
    goal: str | None = ...,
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
    width: int | None = ...,
    warm_start: WarmStart = ...,
    model: str | None = ...,
    model_url: str | None = ...,
    goal: str | None = ...,
    dry_run: Literal[True],
) -> Plan: ...
def evolve(
    task: BaseTask,
    *,
    seed: int = 7,
    preset: str | None = None,
    budget: int | None = None,
    search: str = AUTO,
    width: int | None = None,
    warm_start: WarmStart = None,
    model: str | None = None,
    model_url: str | None = None,
    goal: str | None = None,
    workers: int | None = None,
    device: str = "cpu",
    cluster: str | Slurm | None = None,
    executor: Executor | None = None,
    out: PathLike | None = None,
    observers: Sequence[Observer] = (),
    dry_run: bool = False,
) -> Result | Plan:
    """Search for better rewards, and test the simplest answer against the hand-tuned ones.

    Args:
        seed: With the task and budget, it fixes every byte of a built-in task's run.
        preset: ``"smoke"``, which tests nothing, ``"quick"`` (the default) or ``"full"``.
        budget: The most trainings to spend on all phases, in place of a preset's.
        search: ``"constants"`` finds plain numbers, ``"neat"`` a controller, and ``"pbt"`` a table.
            ``"auto"`` picks a controller for a budget that can pay for one, and else constants.
            ``"programs"`` and ``"llm"`` find a ``Program`` of the task's signals.
        width: How many trainings a round holds, and so can run at once. It is 1 at small budgets.
        warm_start: The folders of earlier runs, whose trainings guide the search.
        model: For ``"llm"``, the language model's name on its server.
        model_url: That server, such as ``http://localhost:8080/v1``. Any key is read from the
            environment variable ``REWARDSMITH_API_KEY``.
        goal: What the agent should learn, in words for the model.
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
    task, settings, stage, study = plan_run(
        task, seed, preset, budget, search, width, warm_start, model, model_url, goal
    )
    if dry_run:
        return stage.plan
    study = replace(study, workers=workers and int(workers), slurm=options.slurm)
    return start(options.place(task), settings, stage, options, observers, out, study)
