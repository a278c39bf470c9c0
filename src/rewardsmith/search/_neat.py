"""The search for a controller: NEAT breeds networks, the surrogate aims them, and they race."""

import math
from collections.abc import Iterator
from itertools import islice

from rewardsmith.neat import Genome
from rewardsmith.schedules import Controller, Schedule
from rewardsmith.tasks import BaseTask

from ._base import Search
from ._breeder import Breeder
from ._context import Context, Step
from ._pilot import Pilot
from ._plan import MAX_VALIDATION_SEEDS, Plan, Rung, cost_of
from ._race import Race, run_race

META_GENS = 16  # once a budget buys this many, more of it buys more seeds in each
MAX_POPULATION = 32
MAX_ROUND_SEEDS = 32  # and twice as many in the second round
INCUMBENTS_PLACE = 2  # among the finalists


class NeatSearch(Search):
    name = "neat"
    finds_schedules = True
    reads_scores = True

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        self._scale = pilot.scale
        self._breeder = Breeder(self.task, plan.population, context.seed)
        self._known: dict[Genome, int] = {}  # the last meta-generation's, so elites keep a number
        self._n_to_come = 0  # meta-generations of this stage

    @classmethod
    def plan_search(cls, task: BaseTask, budget: int, pilots: int, earlier: Plan | None) -> Plan:
        finalists = 2 if budget < 300 else 3 if budget < 1500 else 5
        validation = min(max(budget // 12 // finalists, 1), MAX_VALIDATION_SEEDS)
        left = max(budget - pilots - finalists * validation, 0)

        per_meta_gen = left // min(max(math.isqrt(left) * 3 // 5, 1), META_GENS)
        largest = min(max(per_meta_gen * 3 // 5, 4), MAX_POPULATION)
        rounds = _rungs(earlier.population if earlier else largest, per_meta_gen)
        duel = rounds[-1].seeds if len(rounds) > 1 else 0
        meta_gens, left = divmod(left, cost_of(rounds, duel))
        return Plan(
            meta_gens=meta_gens,
            rounds=rounds,
            duel_seeds=duel,
            finalists=finalists,
            validation_seeds=validation + left // finalists,
        )

    @property
    def n_species(self) -> int:
        return self._breeder.neat.n_species

    def race(self, plan: Plan) -> Step[Race]:
        genomes, meta_gen = self._breeder.ask(plan), self.context.meta_gen
        entrants = dict(self._enter(genome, self._known.pop(genome, None)) for genome in genomes)
        self._known = dict(zip(genomes, entrants, strict=True))
        self._n_to_come = (self._n_to_come or plan.meta_gens) - 1
        n_next = plan.rounds[0].seeds if self._n_to_come else 0
        next_seeds = list(islice(self.seeds(meta_gen + 1), n_next))
        holder = self.incumbent
        incumbent = {holder.candidate: holder.schedule} if holder and plan.duel_seeds else {}

        seeds = self.seeds(meta_gen)
        race = yield from run_race(
            self.context, entrants, plan.rounds, seeds, incumbent, next_seeds
        )
        ran = (entrants | incumbent).items()
        self._breeder.tell(
            plan, race, {x: own.genome for x, own in ran if isinstance(own, Controller)}
        )
        return race

    def finalists(self) -> Iterator[tuple[int, Schedule]]:
        assert self.incumbent is not None
        for place, genome in enumerate(self._breeder.best_guesses()):
            if place == INCUMBENTS_PLACE:
                yield self.incumbent.candidate, self.incumbent.schedule
            yield self._enter(genome)

    def _enter(self, genome: Genome, candidate: int | None = None) -> tuple[int, Schedule]:
        task = self.task
        controller = Controller(task.rewards, task.horizon, task.period, self._scale, genome)
        return self.propose(controller) if candidate is None else (candidate, controller)


def _rungs(population: int, trainings: int) -> tuple[Rung, ...]:
    """Spend about so many trainings: on all, and then on the best quarter if that leaves enough."""
    first = Rung(population, min(max(trainings * 2 // 3 // (population + 1), 1), MAX_ROUND_SEEDS))
    leaders = max(population // 4, 2)
    seeds = (trainings - cost_of((first,))) // (leaders + 2)
    return (first, Rung(leaders, min(seeds, 2 * MAX_ROUND_SEEDS))) if seeds > 0 else (first,)
