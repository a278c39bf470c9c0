"""Handing trials, in batches, to an executor, which does all scheduling and transport."""

import math
import pickle
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from queue import SimpleQueue

from rewardsmith._errors import LearnerError

from ._errand import Errand, Reply
from ._orders import Order, split
from ._ray import RayExecutor
from ._task import BaseTask
from ._trial import Training
from ._workers import check_workers

SENDING_SECONDS = 0.001  # about what a batch costs the driver
LONGEST_BATCH_SECONDS = 0.1  # unless it is one cohort; the last batch keeps all others waiting


def batch_count(n_orders: int, n_workers: int, cohort_size: int, seconds: float) -> int:
    """Return how many batches to make of trials that each take so many ``seconds``."""
    # Sending n batches and waiting for the last takes n * sending + work / n, which is least here.
    worth_sending = math.ceil(math.sqrt(n_orders * seconds / SENDING_SECONDS))
    if worth_sending < n_workers:
        return min(worth_sending, n_orders)
    largest = max(cohort_size, int(LONGEST_BATCH_SECONDS / seconds))
    turns = math.ceil(n_orders / (n_workers * largest))
    return min(turns * n_workers, n_orders)


class Remote:
    """An executor's workers. With a ``limit``, no more than so many have a batch at once."""

    def __init__(
        self, task: BaseTask, executor: Executor, limit: int | None, folder: Path | None
    ) -> None:
        self._executor = executor
        self._errand = Errand(task, folder)
        self._cohort_size = task.batch_size
        self._limit = limit
        self._seconds = LONGEST_BATCH_SECONDS  # of one trial, lately
        self._n_taken = 0  # orders come by rising number, and these are all below it
        self._waiting: deque[Sequence[Order]] = deque()
        self._flying: dict[Future[Reply], Sequence[Order]] = {}
        self._landed: SimpleQueue[Future[Reply]] = SimpleQueue()
        self._early: dict[int, Training] = {}

    def run(
        self, orders: Sequence[Order], ahead: Sequence[Order] = ()
    ) -> Iterator[tuple[int, Training]]:
        self._take(orders)
        self._take(ahead)
        missing = {order.number for order in orders}
        for number in missing & self._early.keys():
            missing.remove(number)
            yield number, self._early.pop(number)
        while missing:
            self._send()
            reply = self._receive()
            for number, training in reply.trainings.items():
                if number in missing:
                    missing.remove(number)
                    yield number, training
                else:
                    self._early[number] = training
            if reply.error:
                raise reply.error

    def close(self, hurry: bool) -> None:
        """Cancel what the executor will let go of. It is the caller's, so it stays open."""
        for future in self._flying:
            future.cancel()

    def _take(self, orders: Sequence[Order]) -> None:
        if orders := [x for x in orders if x.stretch or x.number >= self._n_taken]:
            self._n_taken = orders[-1].number + 1
            count = batch_count(len(orders), self._n_workers(), self._cohort_size, self._seconds)
            self._waiting.extend(split(orders, count))

    def _n_workers(self) -> int:
        if self._limit is None and isinstance(self._executor, RayExecutor):
            return self._executor.n_workers()
        return check_workers(self._limit)

    def _send(self) -> None:
        while self._waiting and len(self._flying) != self._limit:
            batch = self._waiting.popleft()
            future = self._executor.submit(self._errand, pickle.dumps(batch))
            self._flying[future] = batch
            future.add_done_callback(self._landed.put)

    def _receive(self) -> Reply:
        future = self._landed.get()
        first, *others = self._flying.pop(future)
        try:
            reply = future.result()
        except Exception as error:  # each executor has its own kinds
            more = f", and {len(others)} more" if others else ""
            raise LearnerError(
                f"the executor lost a training ({first.situation()}{more}): "
                f"{type(error).__name__}: {error}"
            ) from error
        if reply.seconds:
            self._seconds += (reply.seconds / len(reply.trainings) - self._seconds) / 2
        return reply
