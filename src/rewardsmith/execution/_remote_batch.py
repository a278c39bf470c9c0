"""A batch of trials on an executor's worker, seen from inside."""

import os
import pickle
import platform
import sys
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from rewardsmith._errors import LearnerError, explained
from rewardsmith.tasks import BaseTask, TrialResult

from ._job import Attempt, Job, in_batches
from ._payload import pack, unpack
from ._training import fit_to_send, train, train_batch


class Reply(NamedTuple):
    """How each job ended, by number, and any error that no second try would mend."""

    attempts: dict[int, TrialResult | LearnerError]
    seconds: float
    error: Exception | None


class RemoteBatch:
    """What an executor calls, with a batch of pickled jobs.

    It travels as plain data, and opens nothing before it has compared releases. A worker of another
    release can therefore refuse by name, as long as this class keeps its path and its first step.
    """

    def __init__(self, task: BaseTask, folder: Path | None) -> None:
        self._release = _release()
        self._parts = dict(task.versions)
        self._payload = pack(task)
        self._folder = folder and str(folder)
        self._task: BaseTask | None = task  # for the threads of this process

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_task": None}

    def __call__(self, jobs: bytes) -> Reply:
        done: dict[int, TrialResult | LearnerError] = {}
        try:
            _check(_release(), self._release)
            task = self._task or _opened(self._payload)
            _check(task.versions, self._parts)
            start = time.perf_counter()
            for attempts in self._train(task, pickle.loads(jobs)):
                done |= {job.number: fit_to_send(each) for job, each in attempts}
        except (LearnerError, ValueError) as error:
            return Reply(done, 0.0, fit_to_send(error))
        return Reply(done, time.perf_counter() - start, None)

    def _train(self, task: BaseTask, jobs: Sequence[Job]) -> Iterator[Sequence[Attempt]]:
        folder = Path(self._folder) if self._folder else None
        if task.is_native:
            yield from (train_batch(task, x, folder) for x in in_batches(jobs, 1, task.batch_size))
        elif not task.needs_a_process:
            yield from ([(job, train(task, job, folder))] for job in jobs)
        else:
            from ._processes import Processes

            process = Processes(task, 1, folder, self._payload)
            try:
                yield from process.run(deque(jobs))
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
def _opened(payload: bytes) -> BaseTask:
    with explained(lambda: f"while the worker on {platform.node()} loaded the task"):
        return unpack(payload)
