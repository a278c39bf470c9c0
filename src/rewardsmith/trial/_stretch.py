"""One period of a Python learner's training, in a worker that has not seen the learner before."""

import pickle
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from rewardsmith._errors import explained

from ._learners import Learners
from ._task import BaseTask
from ._trial import Training, Trial

if TYPE_CHECKING:
    from ._orders import Order


class Paused(Training, frozen=True):
    """A training so far, with its learner and its trial, pickled. No run stores one."""

    state: bytes = b""


class Stretch(NamedTuple):
    """Go on from ``state``, or begin without one. With a ``seed``, go on as a copy."""

    state: bytes | None
    seed: int | None
    until: int

    def carry_out(self, task: BaseTask, order: "Order") -> Training:
        with explained(order.situation):
            if self.state is None:
                trial = task.trial(order.schedule, order.seed, order.name)
                learners = task.begin([order.seed], order.seed)
            else:
                learners, trial = pickle.loads(self.state)
                trial = trial.branch(order.schedule)
        with explained(lambda: order.situation(trial)), closing(learners):
            if self.seed is not None:
                learners.copy(0, learners, 0, self.seed)
            learners.advance([trial], self.until)
            training = record_so_far(task, trial)
            if self.until == task.generations:
                return training
            return Paused(**structs.asdict(training), state=_pickled(learners, trial))


def record_so_far(task: BaseTask, trial: Trial) -> Training:
    """Return a trial's record. Part-way, an objective that cannot yet be worked out is None."""
    try:
        return task.record(trial)
    except Exception:
        if trial.generation == trial.generations:
            raise
        return trial.record(None)


def _pickled(learners: Learners, trial: Trial) -> bytes:
    import cloudpickle  # type: ignore[import-untyped]

    try:
        return bytes(cloudpickle.dumps((learners, trial)))
    except Exception as error:
        raise ValueError(
            "population-based training moves learners between processes, and this one cannot be "
            f"pickled: {error}. Give it a __getstate__, or use one local worker without isolate "
            "or timeout"
        ) from error
