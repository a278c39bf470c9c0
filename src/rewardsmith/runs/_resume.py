"""Taking a stored run up again."""

from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path

from rewardsmith import _checks
from rewardsmith._files import PathLike
from rewardsmith.envs import current_versions, find_task, restore_task
from rewardsmith.evidence import MIN_SEEDS
from rewardsmith.execution import ExecutionOptions, Slurm, has_jobs_on_slurm
from rewardsmith.search import (
    COMPARE,
    MAX_BUDGET,
    MIN_BUDGET,
    SEARCHES,
    SMOKE,
    Observer,
    Plan,
    Stage,
    plan_comparison,
    standing_among,
)
from rewardsmith.tasks import BaseTask

from ._disk_store import DiskStore
from ._folder import TRIALS, locked
from ._format import Edit
from ._loop import run_experiment
from ._reader import Run
from ._replay import with_replay
from ._result import Result
from ._study_file import COMMAND, STUDY, StudyFile


def resume(
    path: PathLike,
    *,
    task: BaseTask | str | None = None,
    budget: int | None = None,
    accept_edit: bool = False,
    workers: int | None = None,
    device: str = "cpu",
    cluster: str | Slurm | None = None,
    executor: Executor | None = None,
    observers: Sequence[Observer] = (),
) -> Result:
    """Finish an interrupted run, with the bytes that it would have had.

    Args:
        task: The run's task, or its ``FILE.py:NAME`` or study file, if it was made in Python or
            has moved.
        budget: A larger total to extend the run to. It searches on and is tested on new seeds.
        accept_edit: Go on although the learner's code has changed, because the edit leaves the
            scores of the finished trainings as they were.

    Raises:
        ValueError: The run is damaged, in use, or from other versions, or the task has changed.
    """
    with Run(path) as run:
        run.check()
        if cluster is None and executor is None and has_jobs_on_slurm(run.folder / TRIALS):
            cluster = "slurm"
        if cluster == "slurm" and (run.folder / STUDY).exists():
            cluster = StudyFile.load(run.folder / STUDY).slurm or cluster
        options = ExecutionOptions(workers, device, cluster, executor)
        with locked(run.path), options.connected() as options:
            placed = options.place(task_of(run, task))
            extension = extension_of(run, placed, budget)
            edit = edit_of(run, placed, accept_edit) if extension or not run.is_finished else None
            with DiskStore(run) as store:
                if edit:
                    store.add_edit(edit)
                if extension:
                    store.add_stage(extension)
                folder = run.folder / TRIALS
                run_experiment(placed, run.settings, run.stages, store, options, observers, folder)
            return with_replay(run, placed)


def task_of(run: Run, given: BaseTask | str | None) -> BaseTask:
    """Return the task that will repeat a run's trainings."""
    settings = run.settings
    settings.check_versions(current_versions(settings.task.kind))
    if given is None and settings.task.kind == COMMAND and (run.folder / STUDY).exists():
        given = str(run.folder / STUDY)  # where the user may have raised the timeout
    if isinstance(given, str) and given.endswith(".toml"):
        given = StudyFile.load(Path(given)).make_task().with_rewards(settings.task.rewards)
    elif isinstance(given, str):
        given = find_task(given).with_rewards(settings.task.rewards)
    task = given or restore_task(settings.task)
    if settings.preset == SMOKE:
        task = task.for_smoke()
    if settings.given:
        task, _ = task.for_schedule(settings.given)
    settings.check_versions(task.versions)
    settings.check_task(task)
    return task


def extension_of(run: Run, task: BaseTask, budget: int | None) -> Stage | None:
    """Plan the rest of a larger budget, unless that could prove less than the run already has."""
    last, conclusions = run.stages[-1], run.conclusions
    if budget is None or _checks.whole("budget", budget, 1, MAX_BUDGET) == last.budget:
        return None
    standing = standing_among(conclusions)
    verdict = standing.verdict if standing else None
    n_seeds = last.plan.design(len(run.stages) + 1).fewest_seeds
    if verdict and verdict.outcome == "better":
        n_seeds = MIN_SEEDS

    def plan(more: int) -> Plan:
        if last.plan.search == COMPARE:
            return plan_comparison(budget=more)
        return SEARCHES[last.plan.search].plan(task, more, last.plan, width=run.settings.width)

    least, reason = MIN_BUDGET, ""
    while verdict and verdict.recommended and plan(least).test_seeds < n_seeds:
        least, reason = least + 1, ", for a test that can prove as much as the last one did"
    if budget < last.budget + least:
        raise ValueError(
            f"the run's budget is already {last.budget:,}, and the new one is a total: "
            f"it must be at least {last.budget + least:,}{reason}, not {budget:,}"
        )
    return Stage(int(budget), plan(budget - last.budget))


def edit_of(run: Run, task: BaseTask, is_accepted: bool) -> Edit | None:
    """Return how the learner's code has changed, if it has and the run may go on."""
    edits = [edit for _, edit in run.records("edits", Edit)]
    before, now = edits[-1].code if edits else run.settings.task.code, task.code()
    changed = [name for name in now if before.get(name, now[name]) != now[name]]
    if not changed:
        return None
    n_trainings = sum(1 for _ in run.bodies("trainings"))
    if n_trainings and not is_accepted:
        raise ValueError(
            f"{changed[0] or 'the file of the task'} has changed since the run began, so going on "
            f"would mix its {n_trainings:,} trainings with those of another program. If the edit "
            "leaves their scores as they were, go on with --accept-edit (accept_edit=True). "
            "Otherwise undo it, or start a new run with this one as its warm start"
        )
    return Edit(n_trainings, now)
