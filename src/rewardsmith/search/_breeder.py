"""Where controllers come from: NEAT breeds them, and the surrogate gives each a course."""

from collections import deque
from collections.abc import Mapping
from itertools import islice

import numpy as np
from msgspec import structs

from rewardsmith.neat import Choice, Genome, Neat, NeatConfig, Node, Trait
from rewardsmith.schedules import N_SIGNALS
from rewardsmith.tasks import hash_seed

from ._blend import Blend
from ._context import Context
from ._courses import Courses
from ._plan import Plan
from ._race import Race
from .surrogate import Acquisition, Matrix, column_means, opening_points

REMEMBERED_RACES = 12
BREEDING_KEY = 0xB4EED
BLENDED_LEADERS = 4
MOST_FULLY_CONNECTED = 8  # rewards; with more, a genome would grow as their square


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
        compatibility_weight_coefficient=0.5,
        target_species=0,
        max_stagnation=8,
        species_elitism=1,
        survival_threshold=0.25,
        min_species_size=4,
        elitism=1,
        crossover_rate=0.9,
    )


class Breeder:
    """Each child asks one question.

    An *explorer* tries a new course, with the last leaders' average of all other genes. A *mutant*
    keeps those genes as they were bred, on the best course so far. A smoke run has neither.
    """

    def __init__(self, context: Context, plan: Plan) -> None:
        task, self._seed = context.task, context.seed
        config = controller_config(len(task.rewards), plan.population)
        self.neat = Neat(config, seed=hash_seed(context.seed, BREEDING_KEY))
        if len(task.rewards) > MOST_FULLY_CONNECTED:
            self.neat.amend(dict(enumerate(map(_without_cross_connections, self.neat.ask()))))
        self._courses = Courses(task)
        self.acquisition = Acquisition(
            task, self._courses, context.seed, plan.test_seeds, is_rich=True
        )
        self.acquisition.learn_from(context.warm_start)
        self._mutants: list[int] = []  # their places in the generation
        self._mutant_share = 1 / 2
        # Of each recent race: its best quarter, their mean residual, and the best course after it.
        self._leaders: deque[list[Genome]] = deque(maxlen=REMEMBERED_RACES)
        self._residuals: deque[Matrix] = deque(maxlen=REMEMBERED_RACES)
        self._peaks: deque[Matrix] = deque(maxlen=REMEMBERED_RACES)

    def ask(self, plan: Plan) -> list[Genome]:
        generation = self.neat.ask()
        if not plan.is_smoke:
            elites = generation.elites
            children = [at for at in range(len(generation)) if at not in elites]
            # Nothing pools the trainings of mutants, so on a single seed they show little.
            share = self._mutant_share if plan.rounds[0].seeds > 1 else 1 / 12
            n_mutants = min(int(len(generation) * share), len(children) - 2)
            self._mutants, explorers = children[:n_mutants], children[n_mutants:]
            blend = Blend(self._leaders[-1][:BLENDED_LEADERS] if self._leaders else [])
            residual = self._residuals[-1] if self._residuals else 0.0
            aimed = {
                at: self._courses.aim(blend.onto(generation[at]), course, residual)
                for at, course in zip(explorers, self._next_courses(len(explorers)), strict=True)
            }
            self.neat.amend(aimed | {at: self._settle(generation[at]) for at in self._mutants})
        return list(generation)

    def tell(self, plan: Plan, race: Race, genomes: Mapping[int, Genome]) -> None:
        """Take the generation's race, and the genome of each controller that ran in it."""
        leaders = race.ranking[: len(race.entrants) // 4]
        self._leaders.append([genomes[each] for each in leaders])
        if not plan.is_smoke:
            mutants = {list(race.entrants)[at] for at in self._mutants}
            for standings in race.rounds:  # a mutant's result says little about its course
                seen = {x: own for x, own in standings.results.items() if x not in mutants}
                points = [self._courses.measure(genomes.get(x), own) for x, own in seen.items()]
                self.acquisition.observe_round(points, list(seen.values()))
            residuals = [
                self._courses.residual(genomes[x], race.overall.results[x]) for x in leaders
            ]
            self._residuals.append(column_means(np.array(residuals)))
            # Mutants get more places where they lead, as where a controller must react to progress.
            led = len(mutants.intersection(leaders)) / len(leaders)
            self._mutant_share = min(max((self._mutant_share + led) / 2, 1 / 4), 3 / 4)
        # Seeds differ in difficulty, so only margins can be compared across meta-generations.
        margins = list(map(race.overall.margin, race.entrants))
        self.neat.tell([-race.ranking.index(each) for each in race.entrants], merit=margins)

    def timed(self, course: Matrix) -> Genome:
        """Return a genome on a course, with no input but time."""
        config = self.neat.config
        nodes = tuple(Node(key, activation="identity") for key in range(config.n_outputs))
        return self._courses.aim(Genome(config.n_inputs, config.n_outputs, nodes, ()), course)

    def averages(self) -> tuple[Genome, Genome]:
        """Return the recent leaders' average on their mean best course, and on the latest."""
        self._peaks.append(self.acquisition.peak())
        # Only the later part of a search has settled enough to be averaged.
        settled = min(len(self._leaders), (self.neat.generation + 2) // 3)
        genomes = [each for race in list(self._leaders)[: -settled - 1 : -1] for each in race]
        average = Blend(genomes).onto(genomes[0])
        return self._settle(average, settled), self._settle(average)

    def _next_courses(self, count: int) -> list[Matrix]:
        if not self.acquisition.has_observations:
            return list(islice(opening_points(self._courses, self._seed), count))
        self.acquisition.fit()
        self._peaks.append(self.acquisition.peak())
        return [self._peaks[-1], *self.acquisition.choose(count - 1).T[:, :, None]]

    def _settle(self, genome: Genome, n_races: int = 1) -> Genome:
        """Return a genome on the course that seemed best, on average, after the last races."""
        if not self._residuals:
            return genome
        peak = column_means(np.hstack(list(self._peaks)[-n_races:]).T)[:, None]
        residual = column_means(np.array(list(self._residuals)[-n_races:]))
        return self._courses.aim(genome, peak, residual * bool(genome.connections))


def _without_cross_connections(genome: Genome) -> Genome:
    """Let each output read the signals of progress and its own last answer, but no other's."""
    kept = (
        x
        for x in genome.connections
        if x.source >= -N_SIGNALS or -1 - x.source == N_SIGNALS + x.target
    )
    return structs.replace(genome, connections=tuple(kept))
