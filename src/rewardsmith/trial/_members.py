"""Where a population's learners are kept between periods: in this process, or as bytes."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any

from rewardsmith._errors import explained

from ._learners import Learners
from ._orders import Order, in_cohorts
from ._population import Members, Move
from ._stretch import Paused, Stretch, record_so_far
from ._task import BaseTask
from ._trial import Training, Trial
from ._workers import Caller, Workers, check_workers


class Lodging:
    """Picks the way of keeping members that suits a lab's task and workers."""

    def __init__(
        self, task: BaseTask, workers: Workers, count: int | None, *, is_remote: bool
    ) -> None:
        self._task = task
        self._workers = workers
        self._count = count
        self._is_remote = is_remote

    def of(self, orders: Sequence[Order]) -> Members:
        if self._task.is_native:
            return Residents(self._task, orders, self._n_threads)
        if isinstance(self._workers, Caller):
            return Residents(self._task, orders, 1)
        return Travellers(self._workers, orders)

    @cached_property
    def _n_threads(self) -> int:
        if self._is_remote:
            logging.getLogger("rewardsmith").warning(
                "A built-in learner cannot leave its process part-way, so the populations train "
                "on this machine. Validation and the test use the cluster or executor."
            )
        return check_workers(None if self._is_remote else self._count)


class Residents:
    """Members that stay in this process, in cohorts that ``n_threads`` share."""

    def __init__(self, task: BaseTask, orders: Sequence[Order], n_threads: int) -> None:
        self._task = task
        self._orders = orders
        self._n_threads = n_threads
        self._stopping = threading.Event()
        self._held = ExitStack()
        self._map: Callable[..., Iterator[Any]] = map
        self._cohorts: list[tuple[Learners, list[int]]] = []
        self._homes: list[tuple[Learners, int]] = []  # each member's cohort, and its place there
        self._trials: list[Trial] = []

    def advance(self, moves: Sequence[Move], until: int) -> list[Training]:
        if self._trials:
            self._move(moves)
        else:
            self._begin()
        cohorts = self._map(partial(self._train, until), self._cohorts)
        return [training for cohort in cohorts for training in cohort]

    def close(self) -> None:
        self._stopping.set()
        self._held.close()

    def _begin(self) -> None:
        task, orders = self._task, self._orders
        self._trials = [task.trial(x.schedule, x.seed, x.name, watch=self._watch) for x in orders]
        for cohort in in_cohorts(orders, self._n_threads, task.batch_size):
            with explained(cohort[0].situation):
                learners = task.begin([order.seed for order in cohort], cohort[0].seed)
            self._held.callback(self._close, learners, cohort[0])
            first = len(self._homes)
            self._cohorts.append((learners, list(range(first, first + len(cohort)))))
            self._homes += [(learners, place) for place in range(len(cohort))]
        if self._n_threads > 1:
            self._map = self._held.enter_context(ThreadPoolExecutor(self._n_threads)).map

    def _move(self, moves: Sequence[Move]) -> None:
        self._trials = [self._trials[each.source].branch(each.schedule) for each in moves]
        for at, (source, seed, _) in enumerate(moves):
            if seed is not None:
                learners, place = self._homes[at]
                with explained(partial(self._situation, at)):
                    learners.copy(place, *self._homes[source], seed)

    def _train(self, until: int, cohort: tuple[Learners, list[int]]) -> list[Training]:
        learners, members = cohort
        trials = [self._trials[at] for at in members]
        with explained(partial(self._situation, members[0])):
            learners.advance(trials, until)
            return [record_so_far(self._task, trial) for trial in trials]

    def _situation(self, member: int) -> str:
        return self._orders[member].situation(self._trials[member])

    def _close(self, learners: Learners, order: Order) -> None:
        with explained(order.situation):
            learners.close()

    def _watch(self, _: Trial) -> None:
        if self._stopping.is_set():
            raise CancelledError


class Travellers:
    """Members that go to whichever worker is free, and come back as bytes that stay unopened."""

    def __init__(self, workers: Workers, orders: Sequence[Order]) -> None:
        self._workers = workers
        self._orders = orders
        self._last: list[Training] = []

    def advance(self, moves: Sequence[Move], until: int) -> list[Training]:
        done, orders = {}, []
        for order, (source, seed, schedule) in zip(self._orders, moves, strict=True):
            before = self._last[source] if self._last else None
            if before is None or isinstance(before, Paused):
                stretch = Stretch(before.state if before else None, seed, until)
                orders.append(order._replace(schedule=schedule, stretch=stretch))
            else:  # it timed out, and left nothing to go on from
                done[order.number] = before
        done.update(self._workers.run(orders))
        self._last = [done[order.number] for order in self._orders]
        return self._last

    def close(self) -> None:
        """Each learner was closed by its last worker."""
