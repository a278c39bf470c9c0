"""NEAT over controllers, a meta-generation at a time."""

from collections import deque
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import NamedTuple

from rewardsmith.learners.neat import Choice, Genome, Neat, NeatConfig, Trait
from rewardsmith.trial import (
    N_SIGNALS,
    Controller,
    Lab,
    Scale,
    Stream,
    Training,
    as_schedule,
    hash_seed,
    seeds_from,
)

from ._blend import blend
from ._plan import Plan, Round
from ._race import BASELINE, Race
from ._records import MetaGenStats

INNER_SEED_KEY = 0x1177
BREEDING_KEY = 0xB4EED
REMEMBERED_META_GENS = 12


def controller_config(n_rewards: int, population: int) -> NeatConfig:
    """Return the outer NEAT's settings. docs/evidence.md has the measurements behind them."""
    # A small population has a small budget, so few meta-generations in which to get anywhere.
    stride = 2.5 if population <= 8 else 1.0
    return NeatConfig(
        n_inputs=N_SIGNALS + n_rewards,
        n_outputs=n_rewards,
        population=population,
        activation=Choice("identity"),
        # Biases start at zero, so that an unmutated controller opens with the hand-tuned rewards.
        bias=Trait(
            init_stdev=0,
            mutate_rate=0.5,
            mutate_power=0.15 * stride,
            replace_rate=0,
            min_value=-4,
            max_value=4,
        ),
        weight=Trait(
            init_stdev=0.1,
            mutate_rate=0.15,
            mutate_power=0.1 * stride,
            replace_rate=0,
            min_value=-8,
            max_value=8,
        ),
        power_octaves=2.5,  # some children leap and some creep: no one size suits every task
        node_add_prob=0.03,
        node_delete_prob=0.03,
        conn_add_prob=0.05,
        conn_delete_prob=0.05,
        enable_rate=0.05,
        compatibility_threshold=1.0,
        target_species=0,
        max_stagnation=8,
        species_elitism=1,
        survival_threshold=0.25,
        min_species_size=4,
        crossover_rate=0.9,
    )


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
        config = controller_config(len(lab.task.rewards), population)
        self._neat = Neat(config, seed=hash_seed(seed, BREEDING_KEY))
        self._known: dict[Genome, int] = {}  # the last meta-generation's, so elites keep a number
        self._n_candidates = 0
        self.champion: Champion | None = None
        # The best quarter of each recent meta-generation, best first.
        self._leaders: deque[dict[int, Controller]] = deque(maxlen=REMEMBERED_META_GENS)
        self.rewards_mattered = False

    def step(self, plan: Plan) -> MetaGenStats:
        """Run one meta-generation."""
        meta_gen, n_species = self._neat.generation, self._neat.n_species
        n_trainings, n_ticks = self._lab.n_trainings, self._lab.n_ticks
        entrants = self._enter(list(self._neat.ask()))
        seeds = seeds_from(Stream.SEARCH, self._seed, meta_gen, INNER_SEED_KEY)

        race = Race(self._lab, self._baseline, entrants, plan.rounds, seeds)
        best = race.ranking[0]
        self.rewards_mattered = self.rewards_mattered or race.rewards_mattered
        self.champion = champion = self._crown(race, entrants[best], plan.duel_seeds, seeds)
        self._leaders.append({each: entrants[each] for each in race.ranking[: len(entrants) // 4]})

        # Seeds differ in difficulty, so only margins can be compared across meta-generations.
        margins = [race.margin(each) for each in entrants]
        self._neat.tell([-race.ranking.index(each) for each in entrants], merit=margins)
        return MetaGenStats(
            meta_gen=meta_gen,
            inner_seeds=tuple(race.seeds),
            candidate_count=len(entrants) + 1,
            baseline_fitness=race.fitness(BASELINE),
            best_fitness=race.fitness(best),
            mean_fitness=fmean([race.fitness(each) for each in entrants]),
            margin=race.margin(best),
            champion_meta_gen=champion.meta_gen,
            best_meta_fitness=champion.fitness,
            champion_baseline_fitness=champion.baseline_fitness,
            baseline_clears=race.n_clears(BASELINE),
            best_clears=race.n_clears(best),
            species=n_species,
            champion_nodes=len(champion.controller.genome.nodes),
            champion_connections=champion.controller.genome.n_enabled,
            trainings=self._lab.n_trainings - n_trainings,
            ticks=self._lab.n_ticks - n_ticks,
        )

    def finalists(self) -> Iterator[tuple[int, Controller]]:
        """Yield the controllers worth validating, the likeliest first. Some may come twice."""
        assert self.champion is not None
        yield self.champion.candidate, self.champion.controller
        recent = list(reversed(self._leaders))
        winners = [next(iter(leaders.items())) for leaders in recent]
        # Only the later half of a search has settled enough to be averaged.
        settled = min(len(recent), (self._neat.generation + 1) // 2)
        for count in dict.fromkeys([settled, (settled + 2) // 3]):
            genomes = [each.genome for leaders in recent[:count] for each in leaders.values()]
            if len(genomes) > 1:
                yield self._admit(blend(winners[0][1].genome, genomes), None)
        yield from winners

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

    def _crown(
        self, race: Race, challenger: Controller, n_duel_seeds: int, seeds: Iterator[int]
    ) -> Champion:
        """Return the champion after the race's winner has challenged it. A tie changes nothing."""
        holder, best = self.champion, race.ranking[0]
        if holder and n_duel_seeds:
            if holder.candidate == best:
                return holder
            pair = {holder.candidate: holder.controller, best: challenger}
            race = Race(self._lab, self._baseline, pair, [Round(2, n_duel_seeds)], seeds)
            if race.ranking[0] != best:
                return holder
        elif holder and race.margin(best) <= holder.margin:
            return holder
        scores = race.fitness(best), race.fitness(BASELINE), race.margin(best)
        return Champion(best, challenger, self._neat.generation, *scores, race.trainings[best])
