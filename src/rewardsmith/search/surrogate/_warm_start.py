"""Trainings from earlier runs, which guide a search and never count in its test."""

from msgspec import Struct

from rewardsmith.tasks import TrialResult


class EarlierTraining(Struct, frozen=True):
    """A training, with its terms in the order of the new run's rewards.

    Attributes:
        run: Which of the earlier runs it is from.
        values: The rewards that it had, on average.
    """

    run: int
    seed: int
    values: dict[str, float]
    result: TrialResult
