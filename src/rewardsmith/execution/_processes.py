"""Running a Python learner's trials in worker processes.

Each worker is a loky process with a pipe of its own. In a pool, one death breaks every worker and
none can be stopped alone; here a crash or a time-out costs one training, whose name is known.
"""

import math
import os
import sys
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Pipe, wait
from pathlib import Path
from typing import cast

import psutil
from loky.backend import get_context

from rewardsmith._errors import LearnerError, cause_of
from rewardsmith.tasks import WORKER_VARIABLE, BaseTask, TrialResult

from . import _process_groups
from ._job import Attempt, Job
from ._payload import pack
from ._training import failure
from ._worker import GRACE_SECONDS, POLL_SECONDS, Message, loading, serve

HURRIED_GRACE_SECONDS = 0.5  # after Ctrl-C, which must stop a run within a second
RESTART_SECONDS = 5.0  # a worker that has lived this long is worth replacing after an exception
MOST_ON_WINDOWS = 60  # it waits on no more than 63 handles at once


class _Worker:
    """One process, seen from outside."""

    def __init__(self, place: int, folder: Path | None) -> None:
        self.connection, self._theirs = Pipe()
        self.process = get_context("loky").Process(
            target=serve,
            args=(self._theirs, folder, os.getpid()),
            env={WORKER_VARIABLE: str(place)},
        )
        self.job: Job | None = None
        self.began = math.inf  # when it began to train on its job
        self.born = time.monotonic()
        self.reported: TrialResult | None = None  # its job's, as of the last report
        self._descendants: list[psutil.Process] = []  # some may have left its group

    def start(self, payload: bytes) -> None:
        try:
            _process_groups.start(self.process)
        finally:
            self._theirs.close()
        with suppress(ConnectionError):  # `reply` finds it lost
            self.connection.send_bytes(payload)

    def give(self, job: Job) -> None:
        self.job, self.began, self.reported = job, math.inf, None
        with suppress(ConnectionError):
            self.connection.send(job)

    def reply(self) -> TrialResult | LearnerError | EOFError | None:
        """Return its answer: None while it trains, and an ``EOFError`` if it died."""
        is_alive = self.process.is_alive()  # the learner's children may hold the pipe open
        while True:
            try:
                if not self.connection.poll():
                    return None if is_alive else EOFError()
                kind, contents = self.connection.recv()
            except EOFError, OSError:
                return EOFError()
            match kind:
                case Message.STARTED:
                    self.began = time.monotonic()
                case Message.REPORTED:
                    self.reported = contents
                case Message.ENDED:
                    return cast(TrialResult | LearnerError, contents)
                case Message.STOP:
                    raise contents

    def ask_to_end(self) -> None:
        if self.job and not self.connection.closed and self.process.is_alive():
            with suppress(psutil.Error):
                self._descendants = psutil.Process(self.process.pid).children(recursive=True)
            _process_groups.interrupt(self.process.pid)
        self.connection.close()

    def kill(self) -> None:
        """End it, and every process that its learner left behind."""
        if self.process.pid is None:
            return
        _process_groups.kill(self.process.pid, is_alive=self.process.is_alive())
        for each in self._descendants:
            with suppress(psutil.Error):
                each.kill()
        self.process.join()


class Processes:
    """Up to ``count`` workers, which are started when first needed."""

    def __init__(
        self, task: BaseTask, count: int, folder: Path | None, payload: bytes | None = None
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
        self._payload = payload or pack(task)
        self._workers: dict[int, _Worker] = {}

    def run(self, waiting: deque[Job], ahead: Sequence[Job] = ()) -> Iterator[Sequence[Attempt]]:
        while busy := self._hand_out(waiting):
            wait([worker.connection for worker in busy.values()], POLL_SECONDS)
            for place in busy:
                yield from self._settle(place)

    def close(self, hurry: bool) -> None:
        self._end(list(self._workers), hurry)

    def _hand_out(self, waiting: deque[Job]) -> dict[int, _Worker]:
        """Give a job to each idle worker, and return the busy ones."""
        for place in range(self._count):
            if not waiting:
                break
            if place not in self._workers:
                self._workers[place] = _Worker(place, self._folder)
                self._workers[place].start(self._payload)
            if self._workers[place].job is None:
                self._workers[place].give(waiting.popleft())
        return {place: worker for place, worker in self._workers.items() if worker.job}

    def _settle(self, place: int) -> Iterator[Sequence[Attempt]]:
        """Yield a worker's job if it has ended, and replace the worker if it must."""
        worker, task = self._workers[place], self._task
        job, reply = worker.job, worker.reply()
        assert job is not None
        if reply is None:
            if task.timeout is not None and time.monotonic() - worker.began > task.timeout:
                yield [(job, failure(task, job))]
                self._end([place])
            return
        worker.job = None
        if isinstance(reply, EOFError):
            self._end([place])
            status = worker.process.exitcode
            lost = LearnerError(f"a worker process was lost {cause_of(status)} ({job.situation()})")
            yield [(job, worker.reported if worker.reported and not status else lost)]
            return
        yield [(job, reply)]
        # An error on a GPU spoils all that the process does there afterwards.
        is_old = time.monotonic() - worker.born > RESTART_SECONDS
        if task.isolate or (isinstance(reply, LearnerError) and is_old):
            self._end([place])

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
