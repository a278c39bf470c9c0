"""Where the layers above get their trainings: numbered in order, and never run twice."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple, Self

from ._members import Lodging
from ._orders import Order
from ._population import Selection, train_population
from ._steering import Schedule
from ._task import BaseTask
from ._trial import Training
from ._workers import hire


class Job(NamedTuple):
    phase: str
    candidate: int  # the schedule's number within the run; 0 is the baseline
    schedule: Schedule
    seed: int


class Listener:
    """Hears of trainings. It may also remember some from an earlier attempt at the same run."""

    def recall(self, first: int, jobs: Sequence[Job]) -> Mapping[int, Training]:
        """Return, by number, the finished trainings among these jobs, numbered from ``first``."""
        return {}

    def trained(self, number: int, job: Job, training: Training, recalled: bool) -> None:
        """Take a training. They arrive in any order within one batch."""


class Lab:
    """Runs batches of jobs for one task, and counts what they cost. Use it in a ``with`` block."""

    def __init__(
        self,
        task: BaseTask,
        workers: int | None = None,
        listeners: Sequence[Listener] = (),
        folder: Path | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.task = task
        self.n_trainings = 0
        self.n_ticks = 0
        self._listeners = listeners
        self._workers = hire(task, workers, folder, executor)
        self._lodging = Lodging(task, self._workers, workers, is_remote=executor is not None)
        self._promised: dict[int, Job] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._workers.close(hurry=kind is KeyboardInterrupt)

    def cross(
        self,
        phase: str,
        schedules: Mapping[int, Schedule],
        seeds: Sequence[int],
        then: Sequence[Job] = (),
    ) -> dict[int, list[Training]]:
        """Train each candidate's schedule on each seed. ``then`` is as for ``run``."""
        jobs = [Job(phase, *each, seed) for each in schedules.items() for seed in seeds]
        done = self.run(jobs, then)
        count = len(seeds)
        return {each: done[at * count : (at + 1) * count] for at, each in enumerate(schedules)}

    def run(
        self, jobs: Sequence[Job], then: Sequence[Job] = (), select: Selection | None = None
    ) -> list[Training]:
        """Return the jobs' trainings.

        Args:
            then: A promise of the very next jobs, whatever these trainings show. An executor's idle
                workers begin on them, and nobody hears of that until they are asked for.
            select: Makes the jobs a population, and moves its members between periods.
        """
        first = self.n_trainings
        for number, job in enumerate([*jobs, *then], first):
            promised = self._promised.pop(number, job)
            if (promised.schedule, promised.seed) != (job.schedule, job.seed):
                raise RuntimeError(f"training {number} is not the one that was promised")
        self._promised.update(enumerate(then, first + len(jobs)))
        done: dict[int, Training] = {}

        def accept(number: int, training: Training, recalled: bool) -> None:
            done[number] = training
            self.n_ticks += training.ticks
            for listener in self._listeners:
                listener.trained(number, jobs[number - first], training, recalled)

        for listener in self._listeners:
            for number, training in listener.recall(first, jobs).items():
                accept(number, training, recalled=True)
        orders = _orders(first, jobs)
        if select:
            members = self._lodging.of(orders)
            fresh = train_population(members, orders, self.task.generations, select, done)
        else:
            orders = [order for order in orders if order.number not in done]
            fresh = self._workers.run(orders, _orders(first + len(jobs), then if orders else ()))
        for number, training in fresh:
            accept(number, training, recalled=False)
        self.n_trainings += len(jobs)
        return [done[number] for number in range(first, self.n_trainings)]


def _orders(first: int, jobs: Sequence[Job]) -> list[Order]:
    return [
        Order(number, f"{job.phase}-{number:06d}", job.candidate, job.schedule, job.seed)
        for number, job in enumerate(jobs, first)
    ]
