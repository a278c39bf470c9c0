"""NEAT's mutation rates, as settings that a task offers."""

from collections.abc import Mapping

from rewardsmith.neat import MAX_VALUE

from ._settings import SettingSpec


def mutation_specs(mutation: Mapping[str, float]) -> dict[str, SettingSpec]:
    """Take ``NeatConfig.mutation``, in which all but the powers are probabilities."""
    return {
        name: SettingSpec(float(value), high=MAX_VALUE if name.endswith("_power") else 1.0)
        for name, value in mutation.items()
    }
