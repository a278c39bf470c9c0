"""Recomputing a run, and comparing it with what is stored."""

import json
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from rewardsmith.search import Observer
from rewardsmith.tasks import current_versions
from rewardsmith.trial import BaseTask, Controller, Job, Training

from . import _format
from ._evolve import PathLike, conduct, task_of
from ._reader import Run
from ._recorder import Recorder
from ._replay import StoredTask
from ._venue import Venue

RECORD_NAMES = {
    "candidates": "candidate",
    "trainings": "training",
    "stats": "meta-generation",
    "conclusions": "the conclusion of stage",
}
VERDICT_TOLERANCE = 1e-9  # its intervals pass through SciPy, whose last bits vary


class _StopError(Exception):
    """Ends the recomputation, with the first difference if there is one."""


class _Comparer(Recorder):
    """Compares each record, and hands back as stored the trainings that cannot be repeated."""

    def __init__(self, run: Run, task: BaseTask) -> None:
        super().__init__(run)
        self._task = task
        self._is_finished = run.is_finished
        # Counted now, because a run that is still going grows as it is checked.
        self.n_left = {table: sum(1 for _ in run.bodies(table)) for table in RECORD_NAMES}

    def recall(self, first: int, jobs: Sequence[Job]) -> Mapping[int, Training]:
        self._stop_at_the_end()
        stored = dict(self._run.trainings(first, first + len(jobs)))
        if not isinstance(self._task, StoredTask):
            return {at: each.training for at, each in stored.items() if each.training.timed_out}
        for number in range(first, first + len(jobs)):
            if number not in stored:
                raise _StopError(f"training {number} is missing" if self._is_finished else "")
        return {at: self._task.judged_again(each.training) for at, each in stored.items()}

    def trained(self, number: int, job: Job, training: Training, recalled: bool) -> None:
        super().trained(number, job, training, recalled=False)  # so that it is compared too

    def take(self, table: str, number: int, body: str) -> None:
        name = f"{RECORD_NAMES[table]} {number}"
        stored = dict(self._run.bodies(table, number, number + 1)).get(number)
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
    has_own_scale = not run.stages[0].plan.pilot_seeds
    if given or has_own_scale:
        return StoredTask(run, task_of(run, given))
    run.settings.check_versions(current_versions(run.settings.task.kind))
    return StoredTask(run, None)


def verify(
    path: PathLike,
    *,
    task: BaseTask | str | None = None,
    workers: int | None = None,
    device: str = "cpu",
    cluster: str | None = None,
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
    venue = Venue(workers, device, cluster, executor)
    with Run(path) as run, venue.opened() as venue:
        run.check()
        task, is_finished = venue.admit(_task_to_check(run, task)), run.is_finished
        comparer = _Comparer(run, task)
        try:
            conduct(task, run.settings, run.stages, venue, [comparer, *observers])
        except _StopError as stop:
            return str(stop) or None
        for table, n_left in comparer.n_left.items():
            if n_left > 0:
                return f"the run holds {n_left} more {table} than its settings give"
        file = run.path / _format.CONTROLLER
        if is_finished and file.exists() and Controller.load(file) != run.result().controller:
            return f"{file.name} is not the controller that the run picked"
    return None
