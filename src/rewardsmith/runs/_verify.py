"""Recomputing a run, and comparing it with what is stored."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from rewardsmith.search import Observer
from rewardsmith.trial import BaseTask, Controller, Job, Training, check_workers

from . import _format
from ._evolve import PathLike, conduct, task_of
from ._reader import Run
from ._recorder import Recorder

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
    def __init__(self, run: Run) -> None:
        self._run = run
        self._is_finished = run.is_finished
        # Counted now, because a run that is still going grows as it is checked.
        self.n_left = {table: sum(1 for _ in run.bodies(table)) for table in RECORD_NAMES}

    def recall(self, first: int, jobs: Sequence[Job]) -> Mapping[int, Training]:
        if not self._is_finished and max(self.n_left.values()) <= 0:
            raise _StopError
        return {}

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


def _difference(stored: Any, fresh: Any, path: str) -> str | None:
    """Return where two JSON values first differ, and how."""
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


def verify(
    path: PathLike,
    *,
    task: BaseTask | None = None,
    workers: int | None = None,
    observers: Sequence[Observer] = (),
) -> str | None:
    """Train a run again, as far as it got, and return its first difference; None if there is none.

    Args:
        task: The run's task, if it was made in Python.

    Raises:
        ValueError: The run is damaged or from other versions, or the task has changed.
    """
    check_workers(workers)
    with Run(path) as run:
        run.check()
        task, is_finished = task_of(run, task), run.is_finished
        comparer = _Comparer(run)
        try:
            conduct(task, run.settings.seed, run.stages, workers, [comparer, *observers])
        except _StopError as stop:
            return str(stop) or None
        for table, n_left in comparer.n_left.items():
            if n_left > 0:
                return f"the run holds {n_left} more {table} than its settings give"
        file = run.path / _format.CONTROLLER
        if is_finished and file.exists() and Controller.load(file) != run.result().controller:
            return f"{file.name} is not the controller that the run picked"
    return None
