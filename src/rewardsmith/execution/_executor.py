"""The back end that hands batches of jobs to an executor, which schedules and moves them."""

import math
import pickle
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from pathlib import Path
from queue import SimpleQueue

from rewardsmith._errors import LearnerError
from rewardsmith.tasks import BaseTask

from ._job import Attempt, Job, split
from ._remote_batch import RemoteBatch, Reply

SENDING_SECONDS = 0.001  # about what a batch costs the driver
LONGEST_BATCH_SECONDS = 0.1  # unless the task likes larger; the last keeps all others waiting


def batch_count(n_jobs: int, n_workers: int, batch_size: int, seconds: float) -> int:
    """Return how many batches to make of jobs that each take so many ``seconds``."""
    # Sending n batches and waiting for the last takes n * sending + work / n, which is least here.
    worth_sending = math.ceil(math.sqrt(n_jobs * seconds / SENDING_SECONDS))
    if worth_sending < n_workers:
        return min(worth_sending, n_jobs)
    largest = max(batch_size, int(LONGEST_BATCH_SECONDS / seconds))
    turns = math.ceil(n_jobs / (n_workers * largest))
    return min(turns * n_workers, n_jobs)


class OnExecutor:
    """Sizes batches for ``n_workers()``. With a ``limit``, no more than so many are out at once."""

    def __init__(
        self,
        task: BaseTask,
        executor: Executor,
        n_workers: Callable[[], int],
        limit: int | None,
        folder: Path | None,
    ) -> None:
        self._executor = executor
        self._call = RemoteBatch(task, folder)
        self._batch_size = task.batch_size
        self._n_workers = n_workers
        self._limit = limit
        self._seconds = LONGEST_BATCH_SECONDS  # of one job, lately
        self._begun: dict[int, Job] = {}  # ahead of their round
        self._early: dict[int, Attempt] = {}  # those of them that have ended
        self._batches: deque[Sequence[Job]] = deque()
        self._running: dict[Future[Reply], Sequence[Job]] = {}
        self._ended: SimpleQueue[Future[Reply]] = SimpleQueue()

    def run(self, waiting: deque[Job], ahead: Sequence[Job] = ()) -> Iterator[Sequence[Attempt]]:
        missing = {job.number for job in waiting}
        self._queue([job for job in waiting if not self._has_begun(job)])
        self._queue(ahead)
        self._begun |= {job.number: job for job in ahead}
        waiting.clear()
        error = None
        while True:
            ended = [self._early.pop(number) for number in missing & self._early.keys()]
            missing -= {job.number for job, _ in ended}
            yield ended
            if error:
                raise error
            while waiting:  # a second try goes alone, in case it is the one that kills its worker
                missing.add(waiting[0].number)
                self._batches.appendleft([waiting.popleft()])
            if not missing:
                return
            self._send()
            error = self._receive()

    def close(self, hurry: bool) -> None:
        """Cancel what the executor will let go of. It is the caller's, so it stays open."""
        for future in self._running:
            future.cancel()

    def _has_begun(self, job: Job) -> bool:
        begun = self._begun.pop(job.number, None)
        if begun not in (None, job):
            raise RuntimeError(f"training {job.number} is not the one that was promised")
        return begun is not None

    def _queue(self, jobs: Sequence[Job]) -> None:
        if jobs:
            count = batch_count(len(jobs), self._n_workers(), self._batch_size, self._seconds)
            self._batches.extend(split(jobs, count))

    def _send(self) -> None:
        while self._batches and len(self._running) != self._limit:
            batch = self._batches.popleft()
            future = self._executor.submit(self._call, pickle.dumps(batch))
            self._running[future] = batch
            future.add_done_callback(self._ended.put)

    def _receive(self) -> Exception | None:
        """Wait for a batch, and return any error that must stop the run."""
        future = self._ended.get()
        batch = self._running.pop(future)
        try:
            reply = future.result()
        except Exception as error:  # each executor has its own kinds
            cause = f"the executor lost a training: {type(error).__name__}: {error}"
            lost = {job.number: LearnerError(f"{cause} ({job.situation()})") for job in batch}
            if isinstance(error, BrokenExecutor):
                return lost[batch[0].number]
            reply = Reply({**lost}, 0.0, None)
        self._early |= {
            job.number: (job, reply.attempts[job.number])
            for job in batch
            if job.number in reply.attempts
        }
        if reply.seconds:
            self._seconds += (reply.seconds / len(batch) - self._seconds) / 2
        return reply.error
