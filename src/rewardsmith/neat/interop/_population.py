"""The engine behind the interface of neat-python's ``Population``."""

import random
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import neat

from .. import files
from .._genome import Genome
from .._neat import Neat
from ._configs import build_config, check_standard, neat_python_config, settings_of
from ._genomes import LazyGenome, check_built_in, from_neat_python, number_of, to_neat_python

FitnessFunction = Callable[[list[tuple[int, Any]], Any], object]


def standard_config(
    genome_type: type,
    reproduction_type: type,
    species_set_type: type,
    stagnation_type: type,
    filename: str | Path,
) -> Any:
    """Stand for ``neat.Config``, and read files for older releases too."""
    check_standard(genome_type, reproduction_type, species_set_type, stagnation_type)
    return neat_python_config(filename)


class SpeciesSet:
    """What neat-python's reporters read about species."""

    def __init__(self, owner: "Population") -> None:
        self.owner = owner
        self.species: dict[int, Any] = {}
        self.genome_to_species: dict[int, int] = {}

    def get_species_id(self, key: int) -> int:
        return self.genome_to_species[key]

    def get_species(self, key: int) -> Any:
        return self.species[self.genome_to_species[key]]


class Population:
    """Runs a script's ``eval_genomes(genomes, config)`` and its reporters on our engine.

    Args:
        config: A ``neat.Config``. It is read now; only the settings for stopping are read later.
        seed: In place of the config's. As in neat-python it also seeds ``random``, and with no
            seed at all, the run follows from the state of ``random``.
        genomes: Founders of the first generation, from either library.
    """

    def __init__(
        self, config: Any, *, seed: int | None = None, genomes: Iterable[Any] = ()
    ) -> None:
        settings = settings_of(config)
        ours = files.to_engine(settings)
        named = ({each.default, *each.options} for each in (ours.activation, ours.aggregation))
        check_built_in(config, *named)
        files.note_differences(ours, settings)
        files.report(settings)
        seed = settings.values["seed"] if seed is None else seed
        if seed is not None:
            random.seed(seed)
        founders = [x if isinstance(x, Genome) else from_neat_python(x, config) for x in genomes]
        own_seed = random.getrandbits(63) if seed is None else seed % 2**63
        self._begin(config, Neat(ours, seed=own_seed, genomes=founders))

    def _begin(self, config: Any, engine: Neat) -> None:
        self.config = config
        self.engine = engine
        self.reporters = neat.reporting.ReporterSet()
        self.species = SpeciesSet(self)
        self.population: dict[int, Any] = {}
        self.best_genome: Any = None
        self._next_generation()

    @property
    def generation(self) -> int:
        return self.engine.generation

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
            fitness_function(list(self.population.items()), config)
            genomes = self.population.values()
            fitness = [number_of(genome, "fitness") for genome in genomes]
            best = max(genomes, key=lambda genome: genome.fitness)
            reporters.post_evaluate(config, self.population, self.species, best)
            if self.best_genome is None or best.fitness > self.best_genome.fitness:
                self.best_genome = best
            criterion = neat.math_util.stat_functions[config.fitness_criterion]
            if not config.no_fitness_termination and criterion(fitness) >= config.fitness_threshold:
                reporters.found_solution(config, self.generation, best)
                break
            self.engine.tell(fitness)
            self._next_generation()
            reporters.end_generation(config, self.population, self.species)
        if config.no_fitness_termination and self.best_genome:
            reporters.found_solution(config, self.generation, self.best_genome)
        return self.best_genome

    def _next_generation(self) -> None:
        generation = self.engine.ask()
        # Species count from 1, or StatisticsReporter would overlook the first.
        self._renew_species({key + 1: at for key, at in generation.last_improved.items()})
        if generation.restarted:
            self.reporters.complete_extinction()
        parents, elites = list(self.population.values()), generation.elites
        self.population, self.species.genome_to_species = {}, {}
        shape, first_key = self.engine.config.shape, generation.number * len(generation) + 1
        for index, species in enumerate(key + 1 for key in generation.species):
            genome: Any = LazyGenome(first_key + index, shape, generation.genes(index))
            if parents and index in elites:  # as there, it keeps its key and its last fitness
                vars(genome).update(parents[elites[index]].attributes())
            self.population[genome.key] = self.species.species[species].members[genome.key] = genome
            self.species.genome_to_species[genome.key] = species

    def _renew_species(self, last_improved: dict[int, int | None]) -> None:
        """Bring the reporters' view up to date, with no members yet."""
        config, old = self.engine.config, self.species.species
        for key, species in old.items():
            measure = neat.math_util.stat_functions[config.species_fitness_func]
            species.fitness = measure(species.get_fitnesses())
            waited = self.generation - 1 - species.last_improved
            if key not in last_improved and waited >= config.max_stagnation:
                self.reporters.species_stagnant(key, species)
        self.species.species = {}
        for key, improved in last_improved.items():
            born = max(self.generation - 1, 0) if improved is None else improved
            species = self.species.species[key] = old.get(key) or neat.species.Species(key, born)
            species.members, species.last_improved = {}, born


class Checkpointer(neat.Checkpointer):  # type: ignore[misc]
    """Saves a ``Population`` when neat-python's would, but as ``Neat.save`` does: no pickle."""

    def save_checkpoint(
        self, config: Any, population: object, species_set: SpeciesSet, generation: int
    ) -> None:
        filename = f"{self.filename_prefix}{generation}"
        print(f"Saving checkpoint to {filename}")
        engine = species_set.owner.engine
        engine.metadata["neat-python"] = settings_of(config).values
        engine.save(filename)

    @staticmethod
    def restore_checkpoint(filename: str | Path) -> Population:
        """Return the saved population, which breeds exactly as it would have without the break."""
        engine = Neat.load(filename)
        settings = files.Settings({}, str(filename))
        saved = engine.metadata.get("neat-python")
        if not isinstance(saved, dict):
            raise ValueError(f"{filename} was not saved by a Checkpointer; use Neat.load")
        for keys in files.SECTIONS.values():
            for name in keys:
                settings.set(name, saved.get(name))
        population = Population.__new__(Population)
        population._begin(build_config(settings), engine)
        if engine.generation:
            best = population.best_genome = to_neat_python(engine.best)
            best.fitness = engine.best_fitness
        return population
