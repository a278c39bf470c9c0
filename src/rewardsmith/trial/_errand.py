"""A batch of trials on an executor's worker, seen from inside."""

import os
import pickle
import platform
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from rewardsmith._errors import LearnerError, explained

from ._orders import (
    Order,
    carry_out,
    carry_out_together,
    fit_to_travel,
    in_cohorts,
    needs_a_process,
)
from ._parcel import pack, unpack
from ._task import BaseTask
from ._trial import Training


class Reply(NamedTuple):
    """The trainings that finished, by number, and the error that stopped the rest."""

    trainings: dict[int, Training]
    seconds: float
    error: Exception | None


class Errand:
    """What an executor calls, with a batch of pickled orders.

    It travels as plain data, and opens nothing before it has compared releases. A worker of any
    release can therefore refuse by name, as long as this class keeps its path and its first step.
    """

    def __init__(self, task: BaseTask, folder: Path | None) -> None:
        self._release = _release()
        self._parts = dict(task.versions)
        self._parcel = pack(task)
        self._folder = folder and str(folder.resolve())
        self._task: BaseTask | None = task  # for the threads of this process

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_task": None}

    def __call__(self, orders: bytes) -> Reply:
        done: dict[int, Training] = {}
        try:
            _check(_release(), self._release)
            task = self._task or _opened(self._parcel)
            _check(task.versions, self._parts)
            start = time.perf_counter()
            done.update(self._train(task, pickle.loads(orders)))
        except (LearnerError, ValueError) as error:
            return Reply(done, 0.0, fit_to_travel(error))
        return Reply(done, time.perf_counter() - start, None)

    def _train(self, task: BaseTask, orders: Sequence[Order]) -> Iterator[tuple[int, Training]]:
        folder = Path(self._folder) if self._folder else None
        if task.is_native:
            for cohort in in_cohorts(orders, 1, task.batch_size):
                yield from carry_out_together(task, cohort, folder)
        elif not needs_a_process(task):
            yield from ((order.number, carry_out(task, order, folder)) for order in orders)
        else:
            from ._processes import Processes

            process = Processes(task, 1, folder, self._parcel)
            try:
                yield from process.run(orders)
            finally:
                process.close(hurry=False)


@lru_cache(maxsize=1)
def _release() -> dict[str, str]:
    return {"rewardsmith": version("rewardsmith"), "Python": "{}.{}".format(*sys.version_info)}


def _check(here: Mapping[str, object], wanted: Mapping[str, object]) -> None:
    for name, each in wanted.items():
        if here.get(name) != each:
            raise ValueError(
                f"the worker on {platform.node()} (process {os.getpid()}) has {name} version "
                f"{here.get(name)}, but this run has {each}: install the same on every machine"
            )


@lru_cache(maxsize=4)  # a worker outlives a run, and may serve several at once
def _opened(parcel: bytes) -> BaseTask:
    with explained(lambda: f"while the worker on {platform.node()} loaded the task"):
        return unpack(parcel)
