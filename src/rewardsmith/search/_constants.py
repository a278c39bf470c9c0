"""CMA-ES over rewards that stay the same through a training."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rewardsmith.schedules import Constants, Schedule, rewards_at
from rewardsmith.tasks import BaseTask, hash_seed

from ._base import Search
from ._context import Context, Step
from ._pilot import Pilot
from ._plan import MAX_VALIDATION_SEEDS, Plan, Rung
from ._race import Race, run_race

SAMPLING_KEY = 0xC3AE5
FIRST_DEVIATION = 0.3  # of the answers, which run from -1 to 1
EXCESS_PENALTY = 0.3  # on a sample's squared distance from the ranges; ranks run from 0 to 1
LEAST_SPREAD = 0.01  # of a population's answers, below which noise hides all differences


class ConstantsSearch(Search):
    """A sample beyond a range trains on its bound, which can therefore win."""

    name = "constants"

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        reach = np.array([each.reach for each in self.task.rewards.values()])
        self._movable = reach[:, 0] < reach[:, 1]
        self._low, self._high = reach[self._movable].T
        self._centres: list[NDArray[np.float64]] = []  # its mean, after each meta-generation
        self._start(np.zeros(len(self._low)), plan.population)

    @classmethod
    def plan_search(cls, task: BaseTask, budget: int, pilots: int, earlier: Plan | None) -> Plan:
        left = budget - pilots
        finalists = 2 if left < 600 else 3
        search = left - max(min(left // 20, finalists * MAX_VALIDATION_SEEDS), finalists)
        size = (
            earlier.population
            if earlier
            else min(max(2 * math.isqrt(max(2 * search // 3, 0)), 4), 64)
        )
        seeds = min(max(search // (60 * (size + 1)), 1), 64)
        meta_gens = search // ((size + 1) * seeds)
        return Plan(
            meta_gens=meta_gens,
            rounds=(Rung(size, seeds),),
            finalists=finalists,
            validation_seeds=(left - meta_gens * (size + 1) * seeds) // finalists,
        )

    def race(self, plan: Plan) -> Step[Race]:
        points = [self._strategy.ask() for _ in range(plan.population // 2)]
        points += [2 * self._strategy.mean - each for each in points]
        entrants = dict(map(self._enter, points))
        seeds = self.seeds(self.context.meta_gen)
        race = yield from run_race(self.context, entrants, plan.rounds, seeds, {})
        losses = []
        for candidate, point in zip(entrants, points, strict=True):
            excess = point - np.clip(point, self._low, self._high)
            place = race.ranking.index(candidate) / len(points)
            losses.append((point, place + EXCESS_PENALTY * excess @ excess))
        self._strategy.tell(losses)
        self._centres.append(np.clip(self._strategy.mean, self._low, self._high))
        if np.ptp(points, axis=0).max() < LEAST_SPREAD or self._strategy.should_stop():
            self._start(self._centres[-1], len(points))
        return race

    def finalists(self) -> Iterator[tuple[int, Schedule]]:
        assert self.incumbent is not None
        settled = (len(self._centres) + 2) // 3
        for count in (settled, 1) if settled > 1 else (1, 2):
            yield self._enter(np.mean(self._centres[-count:], axis=0))
        yield self.incumbent.candidate, self.incumbent.schedule

    def _start(self, mean: NDArray[np.float64], population: int) -> None:
        from cmaes import CMA

        seed = hash_seed(self.context.seed, SAMPLING_KEY, len(self._centres))
        self._strategy = CMA(mean, FIRST_DEVIATION, seed=seed, population_size=population)

    def _enter(self, point: NDArray[np.float64]) -> tuple[int, Schedule]:
        answers, rewards = np.zeros(len(self._movable)), self.task.rewards
        answers[self._movable] = np.clip(point, self._low, self._high)
        return self.propose(Constants(rewards_at(rewards, answers.tolist()), rewards))
