"""A trial to run, and how one of a Python learner is run, in whichever process."""

import math
from pathlib import Path
from typing import NamedTuple

from rewardsmith._errors import explained

from ._steering import Schedule
from ._task import BaseTask
from ._trial import Training, Trial


class Order(NamedTuple):
    number: int
    name: str
    candidate: int
    schedule: Schedule
    seed: int

    def situation(self, trial: Trial | None = None) -> str:
        """Say which training this is, and how far it had come."""
        who = f"candidate {self.candidate}" + (" (the baseline)" if self.candidate == 0 else "")
        return f"in {self.name}: {who}, {trial.situation() if trial else f'seed {self.seed}'}"


class _Diverged(BaseException):
    """Unwinds a failed trial's learner. Like an interrupt, it passes ``except Exception``."""


def carry_out(task: BaseTask, order: Order, folder: Path | None) -> Training:
    """Train once, and no further than the first score that is not finite."""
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
