"""Rewards that stay the same through a training."""

from collections.abc import Mapping, Sequence
from typing import Self

from msgspec import field
from msgspec.structs import force_setattr

from ._rewards import Reward, checked_values, filled_in
from ._schedule import MAX_GENERATIONS, Schedule
from ._steering import Steering


class Constants(Schedule, frozen=True):
    """Plain numbers by name. A reward that is left out keeps its hand-tuned value."""

    values: Mapping[str, float]
    rewards: dict[str, Reward] = field(default_factory=dict)

    def __post_init__(self) -> None:
        force_setattr(self, "values", checked_values(self.values))
        if self.rewards:
            self.check_names(self.values)

    @property
    def period(self) -> int:
        return MAX_GENERATIONS

    def answer(self, steering: Steering) -> dict[str, float]:
        return dict(self.values)

    def extremes(self) -> Sequence[Mapping[str, float]]:
        return [self.values]

    def for_task(self, hand_tuned: Mapping[str, float]) -> Self:
        if self.rewards:
            self.check_names(hand_tuned)
        return type(self)(filled_in(self.values, hand_tuned), self.rewards)
