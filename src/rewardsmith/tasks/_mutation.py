"""NEAT's mutation rates, as settings that a task offers."""

from collections.abc import Mapping

from rewardsmith.learners.neat import MAX_VALUE
from rewardsmith.trial import Offer


def offers_of(mutation: Mapping[str, float]) -> dict[str, Offer]:
    """Take ``NeatConfig.mutation``, in which all but the powers are probabilities."""
    return {
        name: Offer(float(value), high=MAX_VALUE if name.endswith("_power") else 1.0)
        for name, value in mutation.items()
    }
