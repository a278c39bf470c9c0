"""What the tabular tasks share: lives in the kernel, steered a period at a time."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rewardsmith.learners.neat import ENGINE_VERSION
from rewardsmith.learners.tabular import TABULAR_VERSION, Lives, Panel
from rewardsmith.trial import BaseTask, Reward, TaskSpec, Trial

Doubles = NDArray[np.float64]
Tallies = NDArray[np.int64]

GENERATIONS = 25
PERIOD = 5
LONGEST_CROSSING = 25  # generations


@dataclass(frozen=True, eq=False)
class TabularAgent:
    """What a tabular training learned.

    Attributes:
        q: The Q-table, as [state, action].
    """

    q: Doubles
    _draw: Callable[[Doubles], list[Panel]]

    def panels(self) -> list[Panel]:
        """Return the policy and its values as plain data, a grid at a time."""
        return self._draw(self.q)


class TabularTask(BaseTask):
    """A task whose learners are ``Lives``."""

    versions: ClassVar = {"tabular": TABULAR_VERSION, "engine": ENGINE_VERSION}
    is_native = True
    cohort_size = 32  # spreads the cost of a crossing into the kernel thinly

    default_rewards: ClassVar[Mapping[str, Reward]]
    better: ClassVar[Literal["max", "min"]]

    def __init__(self, generations: int, period: int) -> None:
        super().__init__(
            self.default_rewards,
            generations=generations,
            horizon=generations,
            period=period,
            direction=self.better,
        )

    @abstractmethod
    def begin(self, seeds: Sequence[int]) -> Lives:
        """Return a new life for each seed."""

    @abstractmethod
    def pay(self, rewards: Doubles) -> Doubles:
        """Turn [life, reward] into the payoff of each kind of transition, as [life, kind]."""

    @abstractmethod
    def measure(self, tallies: Tallies) -> tuple[Doubles, Doubles, Doubles]:
        """Turn [life, generation, kind] into scores, shares of success and shares of failure."""

    @abstractmethod
    def draw(self, seed: int, q: Doubles) -> list[Panel]:
        """Return the panels of the Q-table that this seed learned."""

    def learn(self, trials: Sequence[Trial]) -> Sequence[TabularAgent]:
        lives = self.begin([trial.seed for trial in trials])
        self.drive(_Cohort(self, lives), trials, LONGEST_CROSSING)
        pairs = zip(lives.q, trials, strict=True)
        return [TabularAgent(q, partial(self.draw, trial.seed)) for q, trial in pairs]

    def options(self) -> dict[str, Any]:
        return {}

    @classmethod
    def restore(cls, spec: TaskSpec) -> Self:
        return cls(spec.generations, spec.period).with_rewards(spec.rewards)


class _Cohort(NamedTuple):
    """Lives in the form that ``drive`` takes."""

    task: TabularTask
    lives: Lives

    def advance(self, rewards: Doubles, n_generations: int) -> Doubles:
        tallies = self.lives.advance(self.task.pay(rewards), n_generations)
        score, success, failure = self.task.measure(tallies)
        return np.dstack([score, score, success, failure, 0 * score, tallies.sum(axis=2)])
