"""NEAT over controllers, a meta-generation at a time."""

from collections import deque
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import NamedTuple

from msgspec import structs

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

from ._blend import Blend
from ._guide import Guide
from ._plan import Plan
from ._race import BASELINE, Race, Standings
from ._records import MetaGenStats

INNER_SEED_KEY = 0x1177
BREEDING_KEY = 0xB4EED
REMEMBERED_META_GENS = 12
BLENDED_LEADERS = 4


def controller_config(n_rewards: int, population: int) -> NeatConfig:
    """Return the outer NEAT's settings."""
    return NeatConfig(
        n_inputs=N_SIGNALS + n_rewards,
        n_outputs=n_rewards,
        population=population,
        activation=Choice("identity"),
        # Biases start at zero, so that an unmutated controller opens with the hand-tuned rewards.
        bias=Trait(
            init_stdev=0,
            mutate_rate=0.5,
            mutate_power=0.15,
            replace_rate=0,
            min_value=-4,
            max_value=4,
        ),
        weight=Trait(
            init_stdev=0.02,
            mutate_rate=0.15,
            mutate_power=0.3,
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
        elitism=1,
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
        self._guide = Guide(lab.task, seed)
        self._known: dict[Genome, int] = {}  # the last meta-generation's, so elites keep a number
        self._n_candidates = 0
        self.champion: Champion | None = None
        # The best quarter of each recent meta-generation, best first.
        self._leaders: deque[dict[int, Controller]] = deque(maxlen=REMEMBERED_META_GENS)
        self.rewards_mattered = False

    def step(self, plan: Plan) -> MetaGenStats:
        """Run one meta-generation."""
        meta_gen = self._neat.generation
        n_trainings, n_ticks = self._lab.n_trainings, self._lab.n_ticks
        mutants = [] if plan.is_smoke else self._aim_children(plan)
        n_species = self._neat.n_species
        entrants = self._enter(list(self._neat.ask()))
        seeds = seeds_from(Stream.SEARCH, self._seed, meta_gen, INNER_SEED_KEY)

        holder = self.champion
        guests = {holder.candidate: holder.controller} if holder and plan.duel_seeds else {}
        race = Race(self._lab, self._baseline, entrants, plan.rounds, seeds, guests)
        standings, best = race.overall, race.ranking[0]
        self.rewards_mattered = self.rewards_mattered or standings.rewards_mattered
        self.champion = champion = self._crown(race, entrants, duel=bool(guests))
        leaders = race.ranking[: len(entrants) // 4]
        self._leaders.append({each: entrants[each] for each in leaders})
        if not plan.is_smoke:
            genomes = {each: own.genome for each, own in (entrants | guests).items()}
            self._guide.learn(race, genomes, leaders, {list(entrants)[at] for at in mutants})

        # Seeds differ in difficulty, so only margins can be compared across meta-generations.
        margins = [standings.margin(each) for each in entrants]
        self._neat.tell([-race.ranking.index(each) for each in entrants], merit=margins)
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
        recent = list(reversed(self._leaders))
        winners = [next(iter(leaders.items())) for leaders in recent]
        # Only the later part of a search has settled enough to be averaged.
        settled = min(len(recent), (self._neat.generation + 2) // 3)
        genomes = [each.genome for leaders in recent[:settled] for each in leaders.values()]
        average = Blend(genomes).onto(winners[0][1].genome)
        # Without its connections, a genome is spared whatever they picked up by drift.
        bare = structs.replace(average, nodes=average.nodes[: average.n_outputs], connections=())
        yield self._admit(self._guide.settle(average, settled), None)
        yield self._admit(self._guide.settle(bare), None)
        yield self.champion.candidate, self.champion.controller
        yield self._admit(self._guide.settle(average), None)
        yield self._admit(self._guide.settle(bare, settled), None)
        yield from winners

    def _aim_children(self, plan: Plan) -> list[int]:
        """Give each of NEAT's children a course, and return the indices of the mutants.

        Most are *scouts*, which try a new course with the last leaders' average of all other genes.
        A *mutant* keeps those as it was bred, on the best course so far. So each asks one question.
        """
        generation = self._neat.ask()
        elites = generation.elites
        children = [at for at in range(len(generation)) if at not in elites]
        # Nothing pools the trainings of mutants, so on a single seed they show little.
        n_mutants = len(generation) // (3 if plan.rounds[0].seeds > 1 else 12)
        scouts, mutants = children[n_mutants:], children[:n_mutants]
        genomes = [generation[at] for at in scouts]
        if self._leaders:
            blend = Blend(
                each.genome for each in list(self._leaders[-1].values())[:BLENDED_LEADERS]
            )
            genomes = list(map(blend.onto, genomes))
        aimed = self._guide.scout(genomes) + [self._guide.settle(generation[at]) for at in mutants]
        self._neat.amend(dict(zip(scouts + mutants, aimed, strict=True)))
        return mutants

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
