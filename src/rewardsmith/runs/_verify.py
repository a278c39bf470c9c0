"""Recomputing a run, and comparing it with what is stored."""

import json
import math
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from rewardsmith._files import PathLike
from rewardsmith.envs import BUILT_IN, EXTERNAL, current_versions
from rewardsmith.execution import ExecutionOptions, Finished, Job, Slurm
from rewardsmith.schedules import Schedule
from rewardsmith.search import Observer, Reply
from rewardsmith.tasks import BaseTask

from ._format import CONTROLLER
from ._loop import run_experiment
from ._reader import Run
from ._resume import task_of
from ._store import Record, RunStore
from ._stored_task import StoredTask

RECORD_NAMES = {
    "candidates": "candidate",
    "trainings": "training",
    "replies": "reply",
    "stats": "meta-generation",
    "conclusions": "the conclusion of stage",
}
VERDICT_TOLERANCE = 1e-9  # its intervals pass through SciPy, whose last bits vary


class _StopError(Exception):
    """Ends the recomputation, with the first difference if there is one."""


class _Verifier(RunStore):
    """Compares each record, and hands back as stored the trainings that cannot be repeated."""

    def __init__(self, run: Run, task: BaseTask) -> None:
        super().__init__(run)
        self._task = task
        self._is_finished = run.is_finished
        # Counted now, because a run that is still going grows as it is checked.
        self.n_left = {table: sum(1 for _ in run.bodies(table)) for table in RECORD_NAMES}

    def stored(self, jobs: Sequence[Job]) -> Finished:
        self._stop_at_the_end()
        stored = super().stored(jobs)
        if not isinstance(self._task, StoredTask):
            unrepeatable = [each for each in stored if each[1].timed_out or each[1].error]
            return stored if unrepeatable and jobs[0].segment else unrepeatable
        for number in sorted({job.number for job in jobs} - {job.number for job, _ in stored}):
            raise _StopError(f"training {number} is missing" if self._is_finished else "")
        return [(job, self._task.judged_again(result)) for job, result in stored]

    def recall_reply(self, number: int) -> Reply:
        if (reply := super().recall_reply(number)) is None:
            raise _StopError(f"reply {number} is missing" if self._is_finished else "")
        return reply

    def trained(self, finished: Finished, recalled: bool) -> None:
        self.put(self.records_of(finished))

    def put(self, records: Sequence[Record]) -> None:
        for record in records:
            self._compare(*record)

    def _compare(self, table: str, number: int, body: str) -> None:
        name = f"{RECORD_NAMES[table]} {number}"
        stored = dict(self.run.bodies(table, number, number + 1)).get(number)
        if stored is None:
            if self._is_finished:
                raise _StopError(f"{name} is missing")
            return
        self.n_left[table] -= 1
        if stored != body and (where := _difference(json.loads(stored), json.loads(body), "")):
            raise _StopError(f"{name} differs at {where}")
        self._stop_at_the_end()

    def _stop_at_the_end(self) -> None:
        """Go no further than an unfinished run did."""
        if not self._is_finished and max(self.n_left.values()) <= 0:
            raise _StopError


def _difference(stored: Any, fresh: Any, path: str) -> str | None:
    """Return where two JSON values first differ, and how."""
    if path == "/training/metrics":  # a learner may log its speed, and nothing depends on them
        return None
    if isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        stored, fresh = dict(enumerate(stored)), dict(enumerate(fresh))
    if isinstance(stored, dict) and isinstance(fresh, dict):
        found = (
            _difference(stored.get(key), fresh.get(key), f"{path}/{key}") for key in stored | fresh
        )
        return next(filter(None, found), None)
    inexact = path.startswith("/verdict") and isinstance(stored, float) and isinstance(fresh, float)
    if repr(stored) == repr(fresh) or (
        inexact and math.isclose(stored, fresh, rel_tol=VERDICT_TOLERANCE)
    ):
        return None
    return f"{path}: {stored!r:.80} is stored, but it comes out as {fresh!r:.80}"


def _task_to_check(run: Run, given: BaseTask | str | None) -> BaseTask:
    if run.is_repeatable:
        return task_of(run, given)
    if given or run.settings.task.kind in BUILT_IN | EXTERNAL:
        return StoredTask(run, task_of(run, given))
    run.settings.check_versions(current_versions(run.settings.task.kind))
    return StoredTask(run, None)


def verify(
    path: PathLike,
    *,
    task: BaseTask | str | None = None,
    workers: int | None = None,
    device: str = "cpu",
    cluster: str | Slurm | None = None,
    executor: Executor | None = None,
    observers: Sequence[Observer] = (),
) -> str | None:
    """Train a run again, as far as it got, and return its first difference; None if there is none.

    A learner that is not deterministic is not trained: all else is recomputed from its scores.

    Args:
        task: The run's task, or its ``FILE.py:NAME``, if it was made in Python or has moved.

    Raises:
        ValueError: The run is damaged or from other versions, or the task has changed.
    """
    options = ExecutionOptions(workers, device, cluster, executor)
    with Run(path) as run, options.connected() as options:
        run.check()
        task, is_finished = options.place(_task_to_check(run, task)), run.is_finished
        verifier = _Verifier(run, task)
        try:
            run_experiment(task, run.settings, run.stages, verifier, options, observers)
        except _StopError as stop:
            return str(stop) or None
        for table, n_left in verifier.n_left.items():
            if n_left > 0:
                return f"the run holds {n_left} more {table} than its settings give"
        file = run.folder / CONTROLLER
        if is_finished and file.exists() and Schedule.load(file) != run.result().controller:
            return f"{file.name} is not the answer that the run picked"
    return None
