"""The steps that trainings have sampled, on which a program is tried before it is trained."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from rewardsmith.schedules import Evaluator
from rewardsmith.schedules.expression import Tree
from rewardsmith.tasks import TrialResult

from ..surrogate import Matrix


class Summary(NamedTuple):
    mean: float
    low: float
    high: float


class Samples:
    """Steps from any trainings.

    Attributes:
        usual: Each one's usual reward; all 0 if the learner keeps that to itself.
    """

    def __init__(self, signals: Sequence[str], results: Iterable[TrialResult]) -> None:
        self._signals = tuple(signals)
        rows = np.reshape([row for x in results for row in x.signals], (-1, 2 + len(signals)))
        self._counts, self.usual = rows[:, 0], rows[:, 1]
        self._rows = np.ascontiguousarray(rows[:, 2:])

    def __len__(self) -> int:
        return len(self._rows)

    def values(self, tree: Tree) -> Matrix:
        return Evaluator(tree, self._signals).of_rows(self._rows)

    def peak(self, tree: Tree) -> float:
        return float(np.abs(self.values(tree)).max())

    def summary(self, values: Matrix) -> Summary:
        total = math.fsum((values * self._counts).tolist())
        mean = total / (math.fsum(self._counts.tolist()) or 1)
        return Summary(mean, float(values.min()), float(values.max()))

    def fingerprint(self, tree: Tree) -> bytes:
        """Return what two trees share if they pay the same on every step."""
        return digest(self.values(tree))


def digest(values: Matrix) -> bytes:
    """Go by float32, so that the order of a sum's terms makes no difference."""
    return hashlib.sha256((values + 0.0).astype(np.float32).tobytes()).digest()
