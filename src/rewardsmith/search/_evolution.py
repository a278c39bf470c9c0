"""The default search: races of controllers, and their champion."""

from collections.abc import Callable, Iterator
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from rewardsmith.learners.neat import Genome
from rewardsmith.trial import (
    Controller,
    Lab,
    Scale,
    Stream,
    Training,
    as_schedule,
    seeds_from,
)

from ._breeder import Breeder
from ._plan import Plan
from ._race import BASELINE, Race, Standings
from ._records import MetaGenStats

INNER_SEED_KEY = 0x1177
CHAMPIONS_PLACE = 2  # among the finalists


class Champion(NamedTuple):
    """The best controller so far, as it stood in the race that gave it the title."""

    candidate: int
    controller: Controller
    meta_gen: int
    fitness: float
    baseline_fitness: float
    margin: float
    trainings: list[Training]


class Evolution:
    """The search. ``propose`` is told of each new controller, with its number and birth."""

    def __init__(
        self,
        lab: Lab,
        scale: Scale,
        population: int,
        seed: int,
        propose: Callable[[int, int, Controller], None],
    ) -> None:
        self._lab = lab
        self._scale = scale
        self._seed = seed
        self._propose = propose
        self._baseline = as_schedule({}, lab.task.hand_tuned)
        self._breeder = Breeder(lab.task, population, seed)
        self._neat = self._breeder.neat
        self._known: dict[Genome, int] = {}  # the last meta-generation's, so elites keep a number
        self._n_candidates = 0
        self._n_to_come = 0  # meta-generations of this stage
        self.champion: Champion | None = None
        self.rewards_mattered = False

    def step(self, plan: Plan) -> MetaGenStats:
        """Run one meta-generation."""
        meta_gen = self._neat.generation
        n_trainings, n_ticks = self._lab.n_trainings, self._lab.n_ticks
        entrants = self._enter(self._breeder.ask(plan))
        n_species = self._neat.n_species
        seeds, later = (
            seeds_from(Stream.SEARCH, self._seed, each, INNER_SEED_KEY)
            for each in (meta_gen, meta_gen + 1)
        )
        self._n_to_come = (self._n_to_come or plan.meta_gens) - 1
        next_seeds = list(islice(later, plan.rounds[0].seeds if self._n_to_come else 0))

        holder = self.champion
        guests = {holder.candidate: holder.controller} if holder and plan.duel_seeds else {}
        race = Race(self._lab, self._baseline, entrants, plan.rounds, seeds, guests, next_seeds)
        standings, best = race.overall, race.ranking[0]
        self.rewards_mattered = self.rewards_mattered or standings.rewards_mattered
        self.champion = champion = self._crown(race, entrants, duel=bool(guests))
        self._breeder.tell(plan, race, {x: own.genome for x, own in (entrants | guests).items()})
        return MetaGenStats(
            meta_gen=meta_gen,
            inner_seeds=tuple(race.seeds),
            candidate_count=len(entrants) + 1,
            baseline_fitness=standings.fitness(BASELINE),
            best_fitness=standings.fitness(best),
            mean_fitness=fmean([standings.fitness(each) for each in entrants]),
            margin=standings.margin(best),
            champion_meta_gen=champion.meta_gen,
            best_meta_fitness=champion.fitness,
            champion_baseline_fitness=champion.baseline_fitness,
            baseline_clears=standings.n_clears(BASELINE),
            best_clears=standings.n_clears(best),
            species=n_species,
            champion_nodes=len(champion.controller.genome.nodes),
            champion_connections=champion.controller.genome.n_enabled,
            trainings=self._lab.n_trainings - n_trainings,
            ticks=self._lab.n_ticks - n_ticks,
        )

    def finalists(self) -> Iterator[tuple[int, Controller]]:
        """Yield the controllers worth validating, the likeliest first. Some may come twice."""
        assert self.champion is not None
        for place, genome in enumerate(self._breeder.best_guesses()):
            if place == CHAMPIONS_PLACE:
                yield self.champion.candidate, self.champion.controller
            yield self._admit(genome, None)

    def _admit(self, genome: Genome, candidate: int | None) -> tuple[int, Controller]:
        task = self._lab.task
        controller = Controller(task.rewards, task.horizon, task.period, self._scale, genome)
        if candidate is None:
            candidate = self._n_candidates = self._n_candidates + 1
            self._propose(candidate, self._neat.generation, controller)
        return candidate, controller

    def _enter(self, genomes: list[Genome]) -> dict[int, Controller]:
        entrants = dict(self._admit(genome, self._known.pop(genome, None)) for genome in genomes)
        self._known = dict(zip(genomes, entrants, strict=True))
        return entrants

    def _crown(self, race: Race, entrants: dict[int, Controller], *, duel: bool) -> Champion:
        """Return the champion after this race. A tie changes nothing."""

        def crowned(candidate: int, by: Standings) -> Champion:
            scores = by.fitness(candidate), by.fitness(BASELINE), by.margin(candidate)
            meta_gen, trainings = self._neat.generation, by.trainings[candidate]
            return Champion(candidate, entrants[candidate], meta_gen, *scores, trainings)

        holder, best = self.champion, race.ranking[0]
        if holder and duel:
            winner = race.rounds[-1].ranked([holder.candidate, race.challenger])[0]
            return holder if winner == holder.candidate else crowned(winner, race.rounds[-1])
        if holder and race.overall.margin(best) <= holder.margin:
            return holder
        return crowned(best, race.overall)
