"""CMA-ES over rewards that stay the same through a training."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rewardsmith.trial import Controller, Lab, Scale, Training, as_schedule, hash_seed

from ._observer import Timetable
from ._proposals import Proposals
from ._race import BASELINE
from ._timetables import Entrants, TimetableSearch, clipped, mean_timetable

Point: TypeAlias = NDArray[np.float64]  # the answers that can move

SAMPLING_KEY = 0xC3AE5
FIRST_DEVIATION = 0.3  # of the answers, which run from -1 to 1
EXCESS_PENALTY = 0.3  # on a sample's squared distance from the ranges; ranks run from 0 to 1
LEAST_SPREAD = 0.01  # of a population's answers, below which noise hides all differences


class Constants(TimetableSearch):
    """A sample beyond a range trains on its bound, which can therefore win.

    CMA-ES is told of the sample as it was drawn: clipped ones can make its step size explode.
    """

    def __init__(
        self, lab: Lab, scale: Scale, population: int, seed: int, proposals: Proposals
    ) -> None:
        super().__init__(lab, scale, population, seed, proposals)
        self._movable = [at for at, (low, high) in enumerate(self._ranges) if low < high]
        self._centres: list[Timetable] = []  # its mean, after each meta-generation
        self._points: dict[int, Point] = {}  # this meta-generation's, by candidate
        self._start(np.zeros(len(self._movable)), population)

    def finalists(self) -> Iterator[tuple[int, Controller]]:
        """Noise keeps the mean wandering around good constants, so its average comes first."""
        assert self.champion is not None
        settled = (len(self._centres) + 2) // 3
        for count in (settled, 1) if settled > 1 else (1, 2):
            yield self._admit(mean_timetable(self._centres[-count:]))
        yield self.champion.candidate, self.champion.controller

    def _start(self, mean: Point, population: int) -> None:
        from cmaes import CMA

        seed = hash_seed(self._seed, SAMPLING_KEY, len(self._centres))
        self._strategy = CMA(mean, FIRST_DEVIATION, seed=seed, population_size=population)

    def _try(self, population: int, seeds: Sequence[int]) -> tuple[Entrants, list[Training]]:
        points = [self._strategy.ask() for _ in range(population // 2)]
        # In mirrored pairs, a sample moves the mean only as far as it beats its opposite.
        points += [2 * self._strategy.mean - each for each in points]
        drawn, self._points = {}, {}
        for point in points:
            timetable = self._timetable(point)
            candidate, controller = self._admit(timetable)
            drawn[candidate] = controller
            is_ours = controller.timetable == timetable
            self._points[candidate] = point if is_ours else self._point(controller.timetable)
        baseline = as_schedule({}, self._lab.task.hand_tuned)
        trainings = self._lab.cross("search", {BASELINE: baseline, **drawn}, seeds)
        return {each: (drawn[each], trainings[each]) for each in drawn}, trainings[BASELINE]

    def _learn(self, ranking: Sequence[tuple[int, Controller]]) -> None:
        losses = []
        for place, (candidate, controller) in enumerate(ranking):
            excess = self._points[candidate] - self._point(controller.timetable)
            loss = place / len(ranking) + EXCESS_PENALTY * excess @ excess
            losses.append((self._points[candidate], loss))
        self._strategy.tell(losses)
        self._centres.append(self._timetable(self._strategy.mean))
        spread = np.ptp(list(self._points.values()), axis=0).max()
        if spread < LEAST_SPREAD or self._strategy.should_stop():
            self._start(self._point(self._centres[-1]), len(ranking))

    def _admit(self, timetable: Timetable) -> tuple[int, Controller]:
        """Keep to what the run has stored: with another BLAS, CMA-ES draws other candidates."""
        return super()._admit(self._proposals.recall(self._n_candidates + 1) or timetable)

    def _timetable(self, point: Point) -> Timetable:
        answers = np.zeros(len(self._ranges))
        answers[self._movable] = point
        return (clipped(answers.tolist(), self._ranges),)

    def _point(self, timetable: Timetable) -> Point:
        return np.array(timetable[0])[self._movable]
