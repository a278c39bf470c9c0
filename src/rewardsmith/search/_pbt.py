"""Population-based training (Jaderberg et al., 2017) of the rewards, on the true objective."""

import math
from collections.abc import Iterator, Sequence

from rewardsmith.trial import Controller, Job, Lab, Move, Scale, Training, hash_seed

from ._lineages import Lineages
from ._proposals import Proposals
from ._race import BASELINE
from ._timetables import Entrants, TimetableSearch, mean_timetable

EXPLORING_KEY = 0x9B7
MAX_STRETCHES = 20  # a longer training is stopped only every so many periods


class Pbt(TimetableSearch):
    """A meta-generation takes one population through a whole training.

    The first explores around the hand-tuned rewards, and each later one around the lineages that
    have won so far: one population sees one seed, whose luck would otherwise be the answer.
    """

    def __init__(
        self, lab: Lab, scale: Scale, population: int, seed: int, proposals: Proposals
    ) -> None:
        super().__init__(lab, scale, population, seed, proposals)
        task = lab.task
        task.check_copying()
        self._period = task.period * math.ceil(task.generations / (task.period * MAX_STRETCHES))
        self._hand_tuned = ((0.0,) * len(task.rewards),)
        self._centres = [self._hand_tuned * math.ceil(task.generations / self._period)]
        self._winners: list[tuple[int, Controller]] = []

    def finalists(self) -> Iterator[tuple[int, Controller]]:
        """A single lineage carries much luck, so the mean of those that have won comes first."""
        settled = (len(self._winners) + 2) // 3
        yield self._admit(mean_timetable(self._centres[-settled:]))
        yield from reversed(self._winners)

    def _try(self, population: int, seeds: Sequence[int]) -> tuple[Entrants, list[Training]]:
        lab, (seed,) = self._lab, seeds
        exploring_seed = hash_seed(self._seed, EXPLORING_KEY, self._meta_gen)
        lineages = Lineages(self._centres[-1], self._ranges, population, exploring_seed)
        baseline = self._controller(self._hand_tuned)

        # The baseline goes along as the last member, and neither copies nor is copied.
        def select(standings: Sequence[float | None]) -> list[Move]:
            merits = [None if each is None else lab.task.sign * each for each in standings[:-1]]
            parents = lineages.go_on(merits)
            pairs = zip(parents, map(self._controller, lineages.timetables), strict=True)
            return [Move(*parent, own) for parent, own in pairs] + [
                Move(population, None, baseline)
            ]

        openings = enumerate(map(self._controller, lineages.timetables), self._n_candidates + 1)
        jobs = [Job("search", *each, seed) for each in [*openings, (BASELINE, baseline)]]
        *trainings, baselines = lab.run(jobs, select=select)
        pairs = zip(map(self._admit, lineages.timetables), trainings, strict=True)
        return {candidate: (own, [each]) for (candidate, own), each in pairs}, [baselines]

    def _learn(self, ranking: Sequence[tuple[int, Controller]]) -> None:
        self._winners.append(ranking[0])
        best = mean_timetable([each.timetable for _, each in ranking[: len(ranking) // 2]])
        is_first = len(self._winners) == 1
        self._centres.append(best if is_first else mean_timetable([self._centres[-1], best]))
