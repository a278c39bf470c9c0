"""A trial to run, and how it is run, in whichever process."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rewardsmith._errors import LearnerError, explained

from ._steering import Schedule
from ._stretch import Stretch
from ._task import BaseTask
from ._trial import Training, Trial


class Order(NamedTuple):
    number: int
    name: str
    candidate: int
    schedule: Schedule
    seed: int
    stretch: Stretch | None = None  # if it is for a part of a training

    def situation(self, trial: Trial | None = None) -> str:
        """Say which training this is, and how far it had come."""
        who = f"candidate {self.candidate}" + (" (the baseline)" if self.candidate == 0 else "")
        return f"in {self.name}: {who}, {trial.situation() if trial else f'seed {self.seed}'}"


def split(orders: Sequence[Order], count: int) -> Iterator[Sequence[Order]]:
    """Yield so many runs of orders, whose sizes differ by at most one."""
    size = len(orders)
    return (orders[at * size // count : (at + 1) * size // count] for at in range(count))


def in_cohorts(orders: Sequence[Order], n_workers: int, size: int) -> Iterator[Sequence[Order]]:
    """Split the orders evenly, into as few cohorts as give each worker the same number."""
    turns = -(-len(orders) // (n_workers * size))
    return split(orders, min(turns * n_workers, len(orders)))


def needs_a_process(task: BaseTask) -> bool:
    return task.isolate or task.timeout is not None


def fit_to_travel(error: Exception) -> Exception:
    """Return an error, with the user's traceback as a note: its cause is not pickled."""
    if isinstance(error, LearnerError) and error.trace not in getattr(error, "__notes__", [""]):
        error.add_note(error.trace)
    return error


def carry_out_together(
    task: BaseTask,
    orders: Sequence[Order],
    folder: Path | None,
    watch: Callable[[Trial], None] | None = None,
) -> list[tuple[int, Training]]:
    """Train a cohort of a native task, and return each order's number and training."""
    trials = [task.trial(order.schedule, order.seed, order.name, folder, watch) for order in orders]
    task.learn(trials)
    return [(order.number, task.record(trial)) for order, trial in zip(orders, trials, strict=True)]


class _Diverged(BaseException):
    """Unwinds a failed trial's learner. Like an interrupt, it passes ``except Exception``."""


def carry_out(task: BaseTask, order: Order, folder: Path | None) -> Training:
    """Train a Python learner once, and no further than the first score that is not finite."""
    if order.stretch:
        return order.stretch.carry_out(task, order)
    trial = task.trial(order.schedule, order.seed, order.name, folder, _stop_if_diverged)
    with explained(lambda: order.situation(trial)):
        try:
            task.learn([trial])
        except _Diverged:
            return trial.record(None)
        return task.record(trial)


def _stop_if_diverged(trial: Trial) -> None:
    score = trial.scores[-1]
    if score is not None and not math.isfinite(score):
        raise _Diverged
