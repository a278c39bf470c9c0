"""Running a Python learner's trials in worker processes.

Each worker is a loky process with a pipe of its own. In a pool, one death breaks every worker and
none can be stopped alone; here a crash or a time-out costs one training, whose name is known.
"""

import math
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Pipe, wait
from pathlib import Path

from loky.backend import get_context
from msgspec import structs

from rewardsmith._errors import LearnerError

from . import _groups
from ._child import GRACE_SECONDS, POLL_SECONDS, STARTED, loading, serve
from ._orders import Order
from ._parcel import pack
from ._task import BaseTask
from ._trial import Training

HURRIED_GRACE_SECONDS = 0.5  # after Ctrl-C, which must stop a run within a second
MOST_ON_WINDOWS = 60  # it waits on no more than 63 handles at once
PLACE_VARIABLE = "REWARDSMITH_WORKER"


class _Worker:
    """One process, seen from outside."""

    def __init__(self, place: int, folder: Path | None) -> None:
        self.connection, self._theirs = Pipe()
        self.process = get_context("loky").Process(
            target=serve, args=(self._theirs, folder, os.getpid()), env={PLACE_VARIABLE: str(place)}
        )
        self.order: Order | None = None
        self.began = math.inf  # when it began to train on its order

    def start(self, parcel: bytes) -> None:
        try:
            _groups.start(self.process)
        finally:
            self._theirs.close()
        with suppress(ConnectionError):  # `reply` finds it lost
            self.connection.send_bytes(parcel)

    def give(self, order: Order) -> None:
        self.order, self.began = order, math.inf
        with suppress(ConnectionError):
            self.connection.send(order)

    def reply(self) -> Training | Exception | None:
        """Return its answer: None while it trains, and an ``EOFError`` if it died."""
        is_alive = self.process.is_alive()  # the learner's children may hold the pipe open
        try:
            while self.connection.poll():
                message: Training | Exception | str = self.connection.recv()
                if not isinstance(message, str):
                    return message
                if message == STARTED:
                    self.began = time.monotonic()
        except (EOFError, OSError):
            is_alive = False
        return None if is_alive else EOFError()

    def ask_to_end(self) -> None:
        if self.order and not self.connection.closed and self.process.is_alive():
            _groups.interrupt(self.process.pid)
        self.connection.close()

    def kill(self) -> None:
        """End it, and every process that its learner left behind."""
        if self.process.pid is None:
            return
        _groups.kill(self.process.pid, is_alive=self.process.is_alive())
        self.process.join()


class Processes:
    """Up to ``count`` workers, which are started when first needed."""

    def __init__(
        self, task: BaseTask, count: int, folder: Path | None, parcel: bytes | None = None
    ) -> None:
        if sys.platform == "win32" and count > MOST_ON_WINDOWS:
            raise ValueError(f"on Windows a Python learner has at most {MOST_ON_WINDOWS} workers")
        if loading.is_set():
            raise ValueError(
                "the learner's file starts trainings whenever it is imported; "
                'move that call under `if __name__ == "__main__":`'
            )
        self._task = task
        self._count = count
        self._folder = folder
        self._parcel = parcel or pack(task)
        self._workers: dict[int, _Worker] = {}
        self._retried: set[int] = set()

    def run(
        self, orders: Sequence[Order], ahead: Sequence[Order] = ()
    ) -> Iterator[tuple[int, Training]]:
        waiting = deque(orders)
        while busy := self._hand_out(waiting):
            wait([worker.connection for worker in busy.values()], POLL_SECONDS)
            replies = {place: worker.reply() for place, worker in busy.items()}
            # Finished trainings come first, so that they are kept when another has raised.
            for place in sorted(replies, key=lambda each: not isinstance(replies[each], Training)):
                yield from self._settle(place, replies[place], waiting)

    def close(self, hurry: bool) -> None:
        self._end(list(self._workers), hurry)

    def _hand_out(self, waiting: deque[Order]) -> dict[int, _Worker]:
        """Give an order to each idle worker, and return the busy ones."""
        for place in range(self._count):
            if not waiting:
                break
            if place not in self._workers:
                self._workers[place] = _Worker(place, self._folder)
                self._workers[place].start(self._parcel)
            if self._workers[place].order is None:
                self._workers[place].give(waiting.popleft())
        return {place: worker for place, worker in self._workers.items() if worker.order}

    def _settle(
        self, place: int, reply: Training | Exception | None, waiting: deque[Order]
    ) -> Iterator[tuple[int, Training]]:
        worker, task = self._workers[place], self._task
        order = worker.order
        assert order is not None
        if reply is None:
            if task.timeout is not None and time.monotonic() - worker.began > task.timeout:
                # How far it came depends on the clock, so none of that is kept.
                nothing = task.trial(order.schedule, order.seed).record(None)
                yield order.number, structs.replace(nothing, timed_out=True)
                self._end([place])
            return
        worker.order = None
        if isinstance(reply, Training):
            yield order.number, reply
            if task.isolate:
                self._end([place])
        elif isinstance(reply, EOFError):
            self._end([place])
            if order.number in self._retried:
                raise LearnerError(
                    f"a worker process was lost twice, {_cause(worker.process.exitcode)} "
                    f"({order.situation()})"
                )
            self._retried.add(order.number)
            waiting.appendleft(order)
        else:
            raise reply

    def _end(self, places: Sequence[int], hurry: bool = False) -> None:
        """Let workers unwind and exit, and kill what is left of them after a time of grace."""
        workers = [self._workers[place] for place in places]
        deadline = time.monotonic() + (HURRIED_GRACE_SECONDS if hurry else GRACE_SECONDS)
        try:
            for worker in workers:
                worker.ask_to_end()
            while time.monotonic() < deadline and any(each.process.is_alive() for each in workers):
                time.sleep(POLL_SECONDS / 20)
        finally:
            for place in places:
                self._workers[place].kill()
                del self._workers[place]


def _cause(status: int) -> str:
    if status >= 0 or sys.platform == "win32":
        return f"the second time with exit status {status}"
    hint = ", as when memory runs out" if -status == signal.SIGKILL else ""
    return f"the second time to signal {-status}, {signal.strsignal(-status)}{hint}"
