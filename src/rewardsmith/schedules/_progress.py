"""What a learner reports after a generation, and how its scores are scaled for a controller."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from rewardsmith import _checks


class Progress(NamedTuple):
    """One generation of a learner.

    Attributes:
        score: The true measure, which must not depend on the rewards; None if it was not measured.
        mean: The generation's average, in the units of ``score``.
        success: The share of its episodes that succeeded, from 0 to 1. Any success is a *clear*.
        failure: The share that failed, from 0 to 1.
        diversity: How varied the learner still is, from 0 to 1.
        metrics: Numbers to store with the run. The controller does not see them.
        terms: What each reward weighs, by its name: the unweighted totals of an episode, averaged
            over the episodes that gave ``score``. They save a search many trainings.
    """

    score: float | None
    mean: float | None = None
    success: float | None = None
    failure: float | None = None
    diversity: float | None = None
    metrics: Mapping[str, float] | None = None
    terms: Mapping[str, float] | None = None


class Scale(Struct, frozen=True, forbid_unknown_fields=True):
    """Maps a score to (score - centre) / spread, within ±1. A negative spread minimises."""

    centre: float
    spread: float

    def __post_init__(self) -> None:
        _checks.finite("the scale's centre", self.centre)
        if _checks.finite("the scale's spread", self.spread) == 0:
            raise ValueError("the scale's spread must not be 0")

    def __call__(self, score: float) -> float:
        return min(max((score - self.centre) / self.spread, -1.0), 1.0)
