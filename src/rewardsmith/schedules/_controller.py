"""A controller: a network that reads a training's progress and sets its rewards."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

from rewardsmith import _checks
from rewardsmith.kernels import core
from rewardsmith.neat import Genome

from ._progress import Scale
from ._rewards import Reward, rewards_at
from ._schedule import MAX_GENERATIONS, Schedule
from ._steering import N_SIGNALS, Steering

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Network


class Controller(Schedule, frozen=True):
    """An evolved network that sets the rewards from a training's progress.

    Attributes:
        rewards: The value and range of each reward and setting, in the order of the outputs.
        horizon: The planned length of a training. Past it, the controller goes on answering.
        period: Generations from one answer to the next.
        scale: How scores are scaled for its inputs.
    """

    rewards: dict[str, Reward]
    horizon: int
    period: int
    scale: Scale
    genome: Genome

    def __post_init__(self) -> None:
        _checks.whole("horizon", self.horizon, 1, MAX_GENERATIONS)
        _checks.whole("period", self.period, 1, MAX_GENERATIONS)
        n_rewards, genome = len(self.rewards), self.genome
        if (genome.n_inputs, genome.n_outputs) != (N_SIGNALS + n_rewards, n_rewards):
            raise ValueError(
                f"a controller of {n_rewards} rewards has {N_SIGNALS + n_rewards} inputs and "
                f"{n_rewards} outputs, not {genome.n_inputs} and {genome.n_outputs}"
            )
        if genome.recurrent:
            raise ValueError("a controller's genome must be feed-forward")

    @cached_property
    def _network(self) -> Network:
        return self.genome.network()

    def answer(self, steering: Steering) -> dict[str, float]:
        inputs = steering.signals(self.horizon) + (steering.t or [0.0] * len(self.rewards))
        steering.t = list(map(core.exact_tanh, self._network.activate(inputs)))
        return rewards_at(self.rewards, steering.t)

    def extremes(self) -> Sequence[Mapping[str, float]]:
        return [rewards_at(self.rewards, [t] * len(self.rewards)) for t in (-1.0, 1.0)]

    def for_task(self, hand_tuned: Mapping[str, float]) -> Self:
        self.check_names(hand_tuned)
        return self

    def score_scale(self) -> Scale:
        return self.scale
