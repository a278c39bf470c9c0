"""CMA-ES over rewards that stay the same through a training."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rewardsmith.trial import BaseTask, Controller, Lab, Scale, Training, as_schedule, hash_seed

from ._observer import Timetable
from ._plan import MAX_VALIDATION_SEEDS, Plan, Round
from ._proposals import Proposals
from ._race import BASELINE
from ._timetables import Entrants, TimetableSearch, clipped, mean_timetable, pool, replanned

SAMPLING_KEY = 0xC3AE5
FIRST_DEVIATION = 0.3  # of the answers, which run from -1 to 1
MIN_POPULATION, MAX_POPULATION = 4, 64
MAX_META_GENS = 60  # once a budget buys this many, more of it buys more seeds in each
MAX_SEEDS = 64


class Constants(TimetableSearch):
    """Samples are clipped to the ranges, not drawn again, so that a bound itself can win."""

    def __init__(
        self, lab: Lab, scale: Scale, population: int, seed: int, proposals: Proposals
    ) -> None:
        from cmaes import CMA

        super().__init__(lab, scale, population, seed, proposals)
        self._movable = [at for at, (low, high) in enumerate(self._ranges) if low < high]
        self._strategy = CMA(
            np.zeros(len(self._movable)),
            FIRST_DEVIATION,
            seed=hash_seed(seed, SAMPLING_KEY),
            population_size=population,
        )
        self._centres: list[Timetable] = []  # its mean, after each meta-generation

    @classmethod
    def plan(cls, task: BaseTask, default: Plan, earlier: Plan | None) -> Plan:
        if not default.finalists:
            return default
        left = pool(default) + default.control_seeds  # constants are their own average
        finalists = 2 if left < 600 else 3
        share = left - max(min(left // 20, finalists * MAX_VALIDATION_SEEDS), finalists)
        # Under noise a large population is worth more than many meta-generations.
        population = min(max(2 * math.isqrt(2 * share // 3), MIN_POPULATION), MAX_POPULATION)
        population = earlier.population if earlier else population
        seeds = min(max(share // (MAX_META_GENS * (population + 1)), 1), MAX_SEEDS)
        meta_gens = share // ((population + 1) * seeds)
        if meta_gens and not earlier:  # what is left over makes the population larger
            population = (share // (meta_gens * seeds) - 1) // 2 * 2
        return replanned(default, Round(population, seeds), meta_gens, finalists, left, 0)

    def finalists(self) -> Iterator[tuple[int, Controller]]:
        """Noise keeps the mean wandering around good constants, so its average comes first."""
        assert self.champion is not None
        settled = (len(self._centres) + 2) // 3
        for count in (settled, 1) if settled > 1 else (1, 2):
            yield self._admit(mean_timetable(self._centres[-count:]))
        yield self.champion.candidate, self.champion.controller

    def _try(self, population: int, seeds: Sequence[int]) -> tuple[Entrants, list[Training]]:
        points = [self._strategy.ask() for _ in range(population // 2)]
        # In mirrored pairs, a sample moves the mean only as far as it beats its opposite.
        points += [2 * self._strategy.mean - each for each in points]
        drawn = dict(self._admit(self._timetable(each)) for each in points)
        baseline = as_schedule({}, self._lab.task.hand_tuned)
        trainings = self._lab.cross("search", {BASELINE: baseline, **drawn}, seeds)
        return {each: (drawn[each], trainings[each]) for each in drawn}, trainings[BASELINE]

    def _learn(self, ranking: Sequence[tuple[int, Controller]]) -> None:
        points = [np.array(each.timetable[0])[self._movable] for _, each in ranking]
        self._strategy.tell([(point, place) for place, point in enumerate(points)])
        self._centres.append(self._timetable(self._strategy.mean))

    def _admit(self, timetable: Timetable) -> tuple[int, Controller]:
        """Keep to what the run has stored: with another BLAS, CMA-ES draws other candidates."""
        return super()._admit(self._proposals.recall(self._n_candidates + 1) or timetable)

    def _timetable(self, point: np.ndarray) -> Timetable:
        answers = np.zeros(len(self._ranges))
        answers[self._movable] = point
        return (clipped(answers.tolist(), self._ranges),)
