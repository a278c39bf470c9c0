"""What the tabular tasks share: lives in the kernel, steered a period at a time."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks
from rewardsmith.neat import ENGINE_VERSION
from rewardsmith.schedules import Reward
from rewardsmith.tabular import RATES, TABULAR_VERSION, Learning, Lives, Panel
from rewardsmith.tasks import Learners, NativeLearners, SettingSpec, TaskSpec, Trial

from ._built_in import BuiltInTask, Section
from ._layouts import FineKinds, Layout, fine_kinds

if TYPE_CHECKING:
    from rewardsmith.report import Rerun

Doubles = NDArray[np.float64]
Tallies = NDArray[np.int64]

GENERATIONS = 25
PERIOD = 5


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


class TabularTask(BuiltInTask):
    """A task whose learners are ``Lives``."""

    versions: ClassVar = {"tabular": TABULAR_VERSION, "engine": ENGINE_VERSION}
    is_native = True
    batch_size = 32  # spreads the cost of a call into the kernel thinly

    default_rewards: ClassVar[Mapping[str, Reward]]
    better: ClassVar[Literal["max", "min"]]
    learning: ClassVar[Learning]
    episodes: ClassVar[int]  # in a generation
    n_layouts: ClassVar[int] = 1
    all_signals: ClassVar[Mapping[str, str]]  # of the state that a step begins in
    pays_potentials = True

    def __init__(
        self,
        generations: int,
        period: int,
        signals: Sequence[str] | None = None,
        potential: bool = False,
        gamma: float | None = None,
    ) -> None:
        super().__init__(
            self.default_rewards,
            generations=generations,
            horizon=generations,
            period=period,
            direction=self.better,
        )
        self.offers = {name: SettingSpec(getattr(self.learning, name)) for name in RATES}
        known = self.all_signals
        if isinstance(signals, str):
            raise ValueError(f"signals must be a list of names, not {signals!r}")
        chosen = known if signals is None else [_checks.choice("signal", x, known) for x in signals]
        gamma = self.learning.discount_factor if potential and gamma is None else gamma
        self.take_signals({name: known[name] for name in chosen}, potential, gamma)

    @abstractmethod
    def layout(self, number: int) -> Layout:
        """Return one of its worlds, which is the same object each time."""

    @abstractmethod
    def pay(self, rewards: Doubles, discounts: Doubles | float) -> Doubles:
        """Turn [life, reward] and [life, 1] into each transition's payoff, as [life, kind]."""

    @abstractmethod
    def measure(self, tallies: Tallies) -> tuple[Doubles, Doubles, Doubles]:
        """Turn [life, generation, kind] into scores, shares of success and shares of failure."""

    @abstractmethod
    def terms(self, tallies: Tallies) -> Doubles | Tallies:
        """Turn [life, generation, kind] into the totals that the rewards weigh, in their order."""

    @abstractmethod
    def draw(self, seed: int, q: Doubles) -> list[Panel]:
        """Return the panels of the Q-table that this seed learned."""

    def lives(
        self, seeds: Sequence[int], places: Sequence[int], fine: FineKinds | None = None
    ) -> Lives:
        """Return a new life for each seed, in the world that its place draws."""
        numbers = [place % self.n_layouts for place in places]
        samplers = [fine.samplers[at] if fine else self.layout(at).sampler for at in numbers]
        return Lives(samplers, seeds, self.learning, self.episodes)

    def learn(self, trials: Sequence[Trial]) -> Sequence[TabularAgent]:
        seeds, fine = [trial.seed for trial in trials], None
        if programs := [trial.program for trial in trials if trial.program]:
            layouts = tuple(map(self.layout, range(self.n_layouts)))
            fine = fine_kinds(layouts, tuple(self.signals), any(x.potential for x in programs))
        lives = self.lives(seeds, seeds, fine)
        _TabularLearners(self, lives, fine).advance(trials, self.generations)
        pairs = zip(lives.q, trials, strict=True)
        return [TabularAgent(q, partial(self.draw, trial.seed)) for q, trial in pairs]

    def begin(self, seeds: Sequence[int], place: int) -> Learners:
        return _TabularLearners(self, self.lives(seeds, [place] * len(seeds)))

    def options(self) -> dict[str, Any]:
        return {}

    def keywords(self) -> dict[str, Any]:
        own = {"potential": True, "gamma": self.gamma} if self.gamma is not None else {}
        return own | (
            {} if [*self.signals] == [*self.all_signals] else {"signals": [*self.signals]}
        )

    def show_agents(self, rerun: Rerun) -> Section:
        panels = {side: agent.panels() for side, agent in rerun.agents.items()}
        return Section("policies.html", {"panels": panels})

    @classmethod
    def restore(cls, spec: TaskSpec) -> Self:
        of_programs = [*spec.signals] or None, spec.gamma is not None, spec.gamma
        return cls(spec.generations, spec.period, *of_programs).with_rewards(spec.rewards)


class _TabularLearners(NativeLearners):
    longest = 25

    def __init__(self, task: TabularTask, lives: Lives, fine: FineKinds | None = None) -> None:
        self._task = task
        self._fine = fine
        self._bonuses: Doubles | None = None
        self._lives = lives

    def step(self, trials: Sequence[Trial], n_generations: int) -> Doubles:
        task = self._task
        discounts: Doubles | float = task.learning.discount_factor
        if trials[0].settings:
            own = {name: offer.value for name, offer in task.offers.items()}
            rates = np.array([list((own | trial.settings).values()) for trial in trials])
            self._lives.set_rates(rates)
            discounts = rates[:, [RATES.index("discount_factor")]]
        payoffs = task.pay(np.array([trial.reward_values for trial in trials]), discounts)
        tallies = self._advance(trials, payoffs, n_generations)
        score, success, failure = task.measure(tallies)
        ticks = tallies.sum(axis=2)
        return np.dstack([score, score, success, failure, 0 * score, ticks, task.terms(tallies)])

    def _advance(self, trials: Sequence[Trial], payoffs: Doubles, n_generations: int) -> Tallies:
        if (fine := self._fine) is None:
            return self._lives.advance(payoffs, n_generations)
        if self._bonuses is None:
            self._bonuses = np.array([fine.payoffs(trial.payer) for trial in trials])
        usual = payoffs[:, fine.coarse]
        tallies = self._lives.advance(usual + self._bonuses, n_generations)
        for life, trial in enumerate(trials):
            fine.sample(trial.payer, usual[life], tallies[life])
        return fine.merged(tallies)

    def copy(self, target: int, others: Self, source: int, seed: int) -> None:
        self._lives.copy(target, others._lives, source, seed)
