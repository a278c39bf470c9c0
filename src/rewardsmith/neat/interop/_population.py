"""The engine behind the interface of neat-python's ``Population``."""

import copy
import random
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import neat

from .. import files
from .._config import NeatConfig
from .._genome import Genome
from .._neat import Neat
from . import _revision
from ._configs import settings_of, values_of
from ._genomes import LazyGenome, attributes_of, check_built_in, from_neat_python, number_of
from ._refused import Refused, refusal
from ._species import SpeciesSet

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Genes

FitnessFunction = Callable[[list[tuple[int, Any]], Any], object]
FOUND = "pass the genomes to start from as genomes=, resume from a Checkpointer"


class Population:
    """Runs a script's ``eval_genomes(genomes, config)`` and its reporters on our engine.

    What a script changes in ``config``, in ``population`` or in a genome counts from the next
    breeding on.

    Args:
        config: A ``neat.Config``.
        initial_state: Must be None.
        seed: In place of the config's. As in neat-python it also seeds ``random``, and with no
            seed at all, the run follows from the state of ``random``.
        genomes: Founders of the first generation, from either library.
    """

    reproduction = Refused("change config.reproduction_config, pass founders as genomes=")

    def __init__(
        self,
        config: Any,
        initial_state: None = None,
        seed: int | None = None,
        *,
        genomes: Iterable[Any] = (),
    ) -> None:
        if initial_state is not None:
            raise refusal("initial_state", FOUND)
        ours, settings = _translate(config)
        files.note_differences(ours, settings)
        files.report(settings)
        seed = settings.values["seed"] if seed is None else seed
        if seed is not None:
            random.seed(seed)
        founders = [x if isinstance(x, Genome) else from_neat_python(x, config) for x in genomes]
        own_seed = random.getrandbits(63) if seed is None else seed % 2**63
        self._begin(Neat(ours, seed=own_seed, genomes=founders), config)

    @classmethod
    def around(cls, engine: Neat, config: Any) -> Self:
        """Return a population that goes on from an engine's state, under this config."""
        population = cls.__new__(cls)
        population._begin(engine, config)
        return population

    def _begin(self, engine: Neat, config: Any) -> None:
        self.config = config
        self.engine = engine
        self.reporters = neat.reporting.ReporterSet()
        self.population: dict[int, Any] = {}
        self.best_genome: Any = None
        self._out: list[Any] = []  # the genomes that stand for the engine's, by index
        self._species = SpeciesSet(self)
        self._values: dict[str, Any] = {}  # the config's, when it was last read
        self._wanted = engine.config  # what they mean; the engine takes its size on breeding
        self._next_key = engine.generation * engine.config.population + 1
        self._hand_out({})
        self.follow_script()

    def __copy__(self) -> Self:
        """Share only the config and the reporters, since one engine cannot serve two."""
        return copy.deepcopy(self, {id(each): each for each in (self.config, self.reporters)})

    @property
    def generation(self) -> int:
        return self.engine.generation

    @generation.setter
    def generation(self, value: int) -> None:
        if value != self.generation:
            raise refusal("setting Population.generation", FOUND)

    @property
    def species(self) -> SpeciesSet:
        return self._species

    @species.setter
    def species(self, value: object) -> None:
        if value is not self._species:
            raise refusal("setting Population.species", "call speciate on the one that it has")

    @property
    def fitness_criterion(self) -> Any:
        return neat.math_util.stat_functions[self.config.fitness_criterion]

    @fitness_criterion.setter
    def fitness_criterion(self, value: object) -> None:
        raise refusal("setting Population.fitness_criterion", "set the config's")

    def add_reporter(self, reporter: Any) -> None:
        self.reporters.add(reporter)

    def remove_reporter(self, reporter: Any) -> None:
        self.reporters.remove(reporter)

    def run(self, fitness_function: FitnessFunction, n: int | None = None) -> Any:
        """Evolve for ``n`` generations or until ``fitness_threshold``; return the best genome.

        Raises:
            ValueError: A genome was given no fitness, or one that is not finite.
        """
        config, reporters = self.config, self.reporters
        if n is None and config.no_fitness_termination:
            raise ValueError("with no_fitness_termination, run() needs a number of generations")
        first = self.generation
        while n is None or self.generation < first + n:
            reporters.start_generation(self.generation)
            self.follow_script()
            fitness_function(list(self.population.items()), config)
            fitness = self._fitness()
            best = max(self.population.values(), key=lambda genome: genome.fitness)
            reporters.post_evaluate(config, self.population, self.species, best)
            if self.best_genome is None or best.fitness > self.best_genome.fitness:
                self.best_genome = best
            is_solved = self.fitness_criterion(fitness) >= config.fitness_threshold
            if is_solved and not config.no_fitness_termination:
                reporters.found_solution(config, self.generation, best)
                break
            self._breed()
            reporters.end_generation(config, self.population, self.species)
        if config.no_fitness_termination and self.best_genome:
            reporters.found_solution(config, self.generation, self.best_genome)
        return self.best_genome

    def follow_script(self, *, speciate: bool = False) -> None:
        """Give the engine whatever the script has changed in the config and the genomes."""
        has_new_settings = self._read_config()
        changed = self._changed_genomes()
        if not (has_new_settings or changed or speciate or len(self.population) < len(self._out)):
            return
        if not self.population:
            raise ValueError("Population.population is empty; it needs at least one genome")
        generation, size = self.engine.ask(), len(self.population)
        genomes = [changed.get(at) or generation.genes(at) for at in range(size)]
        species = (generation.species + [-1] * size)[:size]
        _revision.revise(self.engine, self._wanted, genomes, species)
        if speciate:
            _revision.speciate(self.engine)
        self._out = list(self.population.values())
        self._next_key = max(self._next_key, max(self.population) + 1)
        self.species.refresh()

    def _read_config(self) -> bool:
        """Say whether the config now asks the engine for something else."""
        if self._values and values_of(self.config) == self._values:
            return False
        old, (new, _) = self._wanted, _translate(self.config)
        if new.shape != old.shape:
            what = "a change of num_inputs, num_outputs or feed_forward during a run"
            raise refusal(what, "make a new Population")
        self._values, self._wanted = values_of(self.config), new
        return new != old

    def _changed_genomes(self) -> dict[int, Genes]:
        """Return, by index, those that may not be what the engine has there."""
        recurrent, out = self._wanted.recurrent, self._out
        return {
            at: from_neat_python(genome, self.config, recurrent=recurrent).to_native()
            for at, genome in enumerate(self.population.values())
            if not (at < len(out) and genome is out[at] and type(genome) is LazyGenome)
            or genome.is_edited
        }

    def _fitness(self) -> list[float]:
        return [number_of(genome, "fitness") for genome in self.population.values()]

    def _breed(self) -> None:
        self.follow_script()
        self.engine.tell(self._fitness())  # read again, as a reporter may have changed it
        self.species.conclude()
        generation = self.engine.ask()
        if generation.restarted:
            self.reporters.complete_extinction()
        keys = list(self.population)  # a genome that the script put there may carry another
        elites = {
            at: attributes_of(self._out[parent]) | {"key": keys[parent]}
            for at, parent in generation.elites.items()
        }
        if len(generation) != self._wanted.population:
            kept = _revision.resize(self.engine, self._wanted)
            elites = {at: elites[old] for at, old in enumerate(kept) if old in elites}
        self._hand_out(elites)

    def _hand_out(self, elites: Mapping[int, dict[str, Any]]) -> None:
        """Make the engine's generation the population. An elite keeps its key and its fitness."""
        generation, shape = self.engine.ask(), self.engine.config.shape
        self._out = [
            LazyGenome(self._next_key + at, shape, generation.genes(at))
            for at in range(len(generation))
        ]
        self._next_key += len(generation)
        for at, attributes in elites.items():
            vars(self._out[at]).update(attributes)
        self.population = {genome.key: genome for genome in self._out}
        self.species.refresh()


def _translate(config: Any) -> tuple[NeatConfig, files.Settings]:
    settings = settings_of(config)
    ours = files.to_engine(settings)
    named = ({each.default, *each.options} for each in (ours.activation, ours.aggregation))
    check_built_in(config, *named)
    return ours, settings
