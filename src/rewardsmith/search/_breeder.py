"""Where controllers come from: NEAT breeds them, and the guide gives each a course."""

from collections import deque
from collections.abc import Mapping

from msgspec import structs

from rewardsmith.neat import Choice, Genome, Neat, NeatConfig, Trait
from rewardsmith.schedules import N_SIGNALS
from rewardsmith.tasks import BaseTask, hash_seed

from ._acquisition import REMEMBERED_RACES, Guide
from ._blend import Blend
from ._plan import Plan
from ._race import Race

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

    A *scout* tries a new course, with the last leaders' average of all other genes. A *mutant*
    keeps those genes as they were bred, on the best course so far. A smoke run has neither.
    """

    def __init__(self, task: BaseTask, population: int, seed: int) -> None:
        config = controller_config(len(task.rewards), population)
        self.neat = Neat(config, seed=hash_seed(seed, BREEDING_KEY))
        if len(task.rewards) > MOST_FULLY_CONNECTED:
            self.neat.amend(dict(enumerate(map(_without_cross_connections, self.neat.ask()))))
        self._guide = Guide(task, seed)
        self._mutants: list[int] = []  # their places in the generation
        self._mutant_share = 1 / 2
        # The best quarter of each recent race, best first.
        self._leaders: deque[list[Genome]] = deque(maxlen=REMEMBERED_RACES)

    def ask(self, plan: Plan) -> list[Genome]:
        generation = self.neat.ask()
        if not plan.is_smoke:
            elites = generation.elites
            children = [at for at in range(len(generation)) if at not in elites]
            # Nothing pools the trainings of mutants, so on a single seed they show little.
            share = self._mutant_share if plan.rounds[0].seeds > 1 else 1 / 12
            n_mutants = min(int(len(generation) * share), len(children) - 2)
            self._mutants, scouts = children[:n_mutants], children[n_mutants:]
            blend = Blend(self._leaders[-1][:BLENDED_LEADERS] if self._leaders else [])
            aimed = self._guide.scout([blend.onto(generation[at]) for at in scouts])
            aimed += [self._guide.settle(generation[at]) for at in self._mutants]
            self.neat.amend(dict(zip(scouts + self._mutants, aimed, strict=True)))
        return list(generation)

    def tell(self, plan: Plan, race: Race, genomes: Mapping[int, Genome]) -> None:
        """Take the generation's race, and the genome of each controller that ran in it."""
        leaders = race.ranking[: len(race.entrants) // 4]
        self._leaders.append([genomes[each] for each in leaders])
        if not plan.is_smoke:
            mutants = {list(race.entrants)[at] for at in self._mutants}
            self._guide.learn(race, genomes, leaders, mutants)
            # Mutants get more places where they lead, as where a controller must react to progress.
            led = len(mutants.intersection(leaders)) / len(leaders)
            self._mutant_share = min(max((self._mutant_share + led) / 2, 1 / 4), 3 / 4)
        # Seeds differ in difficulty, so only margins can be compared across meta-generations.
        margins = list(map(race.overall.margin, race.entrants))
        self.neat.tell([-race.ranking.index(each) for each in race.entrants], merit=margins)

    def best_guesses(self) -> list[Genome]:
        """Return averages of the recent leaders on the best course, the likeliest first."""
        # Only the later part of a search has settled enough to be averaged.
        settled = min(len(self._leaders), (self.neat.generation + 2) // 3)
        genomes = [each for race in list(self._leaders)[: -settled - 1 : -1] for each in race]
        average = Blend(genomes).onto(genomes[0])
        # Without its connections, a genome is spared whatever they picked up by drift.
        bare = structs.replace(average, nodes=average.nodes[: average.n_outputs], connections=())
        choices = (average, settled), (bare, 1), (average, 1), (bare, settled)
        return [self._guide.settle(*each) for each in choices]


def _without_cross_connections(genome: Genome) -> Genome:
    """Let each output read the signals of progress and its own last answer, but no other's."""
    kept = (
        x
        for x in genome.connections
        if x.source >= -N_SIGNALS or -1 - x.source == N_SIGNALS + x.target
    )
    return structs.replace(genome, connections=tuple(kept))
