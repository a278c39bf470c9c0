"""What the searches share whose candidates are timetables: answers that are fixed in advance."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean
from typing import TypeAlias

from rewardsmith.evidence import n_failures
from rewardsmith.learners.neat import Genome, Node
from rewardsmith.trial import (
    N_SIGNALS,
    Controller,
    Lab,
    Scale,
    Stream,
    Training,
    seeds_from,
)

from ._course import reach
from ._evolution import INNER_SEED_KEY, Champion
from ._observer import Timetable
from ._plan import Plan
from ._proposals import Proposals
from ._race import BASELINE, Standings
from ._records import MetaGenStats

Entrants: TypeAlias = Mapping[int, tuple[Controller, list[Training]]]
Ranges: TypeAlias = Sequence[tuple[float, float]]


class TimetableSearch(ABC):
    """Each meta-generation, a population and the baseline train on the same seeds."""

    def __init__(
        self, lab: Lab, scale: Scale, population: int, seed: int, proposals: Proposals
    ) -> None:
        self._lab = lab
        self._scale = scale
        self._seed = seed
        self._proposals = proposals
        self._period = lab.task.period
        self._meta_gen = 0
        self._n_candidates = 0
        self._ranges = list(map(reach, lab.task.rewards.values()))
        count = len(self._ranges)
        self._idle_genome = Genome(N_SIGNALS + count, count, tuple(map(Node, range(count))), ())
        self.champion: Champion | None = None
        self.rewards_mattered = False

    @abstractmethod
    def finalists(self) -> Iterator[tuple[int, Controller]]: ...

    @abstractmethod
    def _try(self, population: int, seeds: Sequence[int]) -> tuple[Entrants, list[Training]]:
        """Train a population, and return it with the baseline's trainings."""

    @abstractmethod
    def _learn(self, ranking: Sequence[tuple[int, Controller]]) -> None:
        """Take the population, best first."""

    def step(self, plan: Plan) -> MetaGenStats:
        lab = self._lab
        n_trainings, n_ticks = lab.n_trainings, lab.n_ticks
        stream = seeds_from(Stream.SEARCH, self._seed, self._meta_gen, INNER_SEED_KEY)
        seeds = list(islice(stream, plan.rounds[0].seeds))
        entrants, baseline = self._try(plan.population, seeds)
        trainings = {each: own for each, (_, own) in entrants.items()} | {BASELINE: baseline}
        standings = Standings(trainings, lab.task.sign)
        fitness = {each: standings.fitness(each) for each in trainings}
        ranking = sorted(
            entrants, key=lambda each: (n_failures(trainings[each]), -lab.task.sign * fitness[each])
        )
        self._learn([(each, entrants[each][0]) for each in ranking])

        best = ranking[0]
        margin = lab.task.sign * (fitness[best] - fitness[BASELINE]) + 0.0
        if self.champion is None or margin > self.champion.margin:
            scores = fitness[best], fitness[BASELINE], margin
            self.champion = Champion(
                best, entrants[best][0], self._meta_gen, *scores, trainings[best]
            )
        self.rewards_mattered = self.rewards_mattered or standings.rewards_mattered
        self._meta_gen += 1
        return MetaGenStats(
            meta_gen=self._meta_gen - 1,
            inner_seeds=tuple(seeds),
            candidate_count=len(trainings),
            baseline_fitness=fitness[BASELINE],
            best_fitness=fitness[best],
            mean_fitness=fmean([fitness[each] for each in entrants]),
            margin=margin,
            champion_meta_gen=self.champion.meta_gen,
            best_meta_fitness=self.champion.fitness,
            champion_baseline_fitness=self.champion.baseline_fitness,
            baseline_clears=standings.n_clears(BASELINE),
            best_clears=standings.n_clears(best),
            species=0,
            champion_nodes=0,
            champion_connections=0,
            trainings=lab.n_trainings - n_trainings,
            ticks=lab.n_ticks - n_ticks,
        )

    def _controller(self, timetable: Timetable) -> Controller:
        task = self._lab.task
        shared = task.rewards, task.horizon, self._period, self._scale
        return Controller(*shared, self._idle_genome, timetable)

    def _admit(self, timetable: Timetable) -> tuple[int, Controller]:
        self._n_candidates += 1
        controller = self._controller(timetable)
        self._proposals.announce(self._n_candidates, self._meta_gen, controller)
        return self._n_candidates, controller


def clipped(answers: Sequence[float], ranges: Ranges) -> tuple[float, ...]:
    pairs = zip(answers, ranges, strict=True)
    return tuple(min(max(t, low), high) + 0.0 for t, (low, high) in pairs)


def mean_timetable(timetables: Sequence[Timetable]) -> Timetable:
    return tuple(
        tuple(map(fmean, zip(*rows, strict=True))) for rows in zip(*timetables, strict=True)
    )
