"""Running trials side by side. Who runs a trial, and beside which others, never changes it."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Protocol

from rewardsmith import _checks

from ._orders import Order, carry_out, carry_out_together, in_cohorts, needs_a_process
from ._task import BaseTask
from ._trial import Training, Trial

MAX_WORKERS = 4096


class Workers(Protocol):
    def run(
        self, orders: Sequence[Order], ahead: Sequence[Order] = ()
    ) -> Iterator[tuple[int, Training]]:
        """Yield each order's number and training as it finishes.

        ``ahead`` will come as orders later, and idle workers may begin on them.
        """

    def close(self, hurry: bool) -> None:
        """Abandon the trials in flight; with ``hurry``, within a second."""


def check_workers(count: int | None) -> int:
    """Return how many workers were asked for; None asks for one on each core."""
    if count is not None:
        return _checks.whole("workers", count, 1, MAX_WORKERS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def hire(
    task: BaseTask, count: int | None, folder: Path | None, executor: Executor | None
) -> Workers:
    """Return the workers that suit a task. A Python learner may own a GPU, so it gets one."""
    if executor is not None:
        from ._remote import Remote

        return Remote(task, executor, count, folder)
    if task.is_native:
        return Threads(task, check_workers(count), folder)
    count = 1 if count is None else check_workers(count)
    if count == 1 and not needs_a_process(task):
        return Caller(task, folder)
    from ._processes import Processes

    return Processes(task, count, folder)


class Caller:
    """Runs a Python learner's trials in the calling thread, where a debugger can follow them."""

    def __init__(self, task: BaseTask, folder: Path | None) -> None:
        self._task = task
        self._folder = folder

    def run(
        self, orders: Sequence[Order], ahead: Sequence[Order] = ()
    ) -> Iterator[tuple[int, Training]]:
        for order in orders:
            yield order.number, carry_out(self._task, order, self._folder)

    def close(self, hurry: bool) -> None:
        """Nothing is in flight."""


class Threads:
    """Runs a native task's trials, in cohorts."""

    def __init__(self, task: BaseTask, count: int, folder: Path | None) -> None:
        self._task = task
        self._count = count
        self._folder = folder
        self._stopping = threading.Event()
        self._pool = ThreadPoolExecutor(self._count) if self._count > 1 else None

    def run(
        self, orders: Sequence[Order], ahead: Sequence[Order] = ()
    ) -> Iterator[tuple[int, Training]]:
        cohorts = in_cohorts(orders, self._count, self._task.batch_size)
        if self._pool is None:
            for cohort in cohorts:
                yield from self._train(cohort)
        else:
            futures = [self._pool.submit(self._train, each) for each in cohorts]
            for future in as_completed(futures):
                yield from future.result()

    def close(self, hurry: bool) -> None:
        self._stopping.set()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _train(self, orders: Sequence[Order]) -> list[tuple[int, Training]]:
        return carry_out_together(self._task, orders, self._folder, self._watch)

    def _watch(self, _: Trial) -> None:
        if self._stopping.is_set():
            raise CancelledError
