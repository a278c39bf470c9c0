"""Trainings under way, which can be paused and copied over one another."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ._trial import TICKS, Trial


class Learners(ABC):
    """Several learners of one task, all at the same generation."""

    @abstractmethod
    def advance(self, trials: Sequence[Trial], until: int) -> None:
        """Train each learner under its trial, until that has reported ``until`` generations."""

    @abstractmethod
    def copy(self, target: int, others: Self, source: int, seed: int) -> None:
        """Make a learner what one of ``others`` is, and let it go on from a new seed.

        ``others`` may be these learners. It began at the same place and has come as far.
        """

    def close(self) -> None:  # noqa: B027
        """Release what they hold, however the training ended."""


class NativeLearners(Learners):
    """Learners inside a kernel, which is entered about once a period.

    Attributes:
        longest: The most generations in one step, so that an interrupt is soon seen.
    """

    longest: int

    @abstractmethod
    def step(self, trials: Sequence[Trial], n_generations: int) -> NDArray[np.float64]:
        """Return [trial, generation, (score, mean, success, failure, diversity, ticks, *terms)]."""

    def advance(self, trials: Sequence[Trial], until: int) -> None:
        period = math.gcd(*(trial.period for trial in trials))
        while (done := trials[0].generation) < until:
            progress = self.step(trials, min(period - done % period, until - done, self.longest))
            ticks = progress[:, :, TICKS].sum(axis=1).tolist()  # whole, so exact in any order
            for trial, rows, n_ticks in zip(trials, progress.tolist(), ticks, strict=True):
                trial.ticks += int(n_ticks)
                trial.follow(rows)
