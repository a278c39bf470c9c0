"""The back end for native tasks, which train in batches without the GIL."""

import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from rewardsmith import _checks
from rewardsmith.tasks import BaseTask, Trial

from ._job import Attempt, Job, in_batches
from ._training import train_batch

MAX_WORKERS = 4096


def check_workers(count: int | None) -> int:
    """Return how many workers were asked for; None asks for one on each core."""
    if count is not None:
        return _checks.whole("workers", count, 1, MAX_WORKERS)
    return os.process_cpu_count() or 1


class Cancellation(threading.Event):
    """Once it is set, a trial that it watches is abandoned."""

    def watch(self, _: Trial) -> None:
        if self.is_set():
            raise KeyboardInterrupt


class Threads:
    def __init__(self, task: BaseTask, count: int, folder: Path | None) -> None:
        self._task = task
        self._count = count
        self._folder = folder
        self._cancellation = Cancellation()
        self._pool = ThreadPoolExecutor(count) if count > 1 else None

    def run(self, waiting: deque[Job], ahead: Sequence[Job] = ()) -> Iterator[Sequence[Attempt]]:
        while waiting:
            batches = in_batches(list(waiting), self._count, self._task.batch_size)
            waiting.clear()
            if self._pool is None:
                yield from map(self._train, batches)
            else:
                futures = [self._pool.submit(self._train, each) for each in batches]
                yield from (future.result() for future in as_completed(futures))

    def close(self, hurry: bool) -> None:
        self._cancellation.set()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _train(self, jobs: Sequence[Job]) -> list[Attempt]:
        return train_batch(self._task, jobs, self._folder, self._cancellation.watch)
