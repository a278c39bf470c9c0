"""The engine's species, as neat-python's reporters and scripts see them."""

from typing import TYPE_CHECKING, Any

import neat

from ._refused import Refused

if TYPE_CHECKING:
    from ._population import Population


class SpeciesSet:
    """Stands for a ``DefaultSpeciesSet``.

    Species count from 1, or ``StatisticsReporter`` would overlook the first.
    """

    indexer = Refused("leave the numbering of species to it")

    def __init__(self, owner: Population) -> None:
        self.owner = owner
        self.species: dict[int, Any] = {}
        self.genome_to_species: dict[int, int] = {}

    @property
    def species_set_config(self) -> Any:
        return self.owner.config.species_set_config

    @property
    def reporters(self) -> Any:
        return self.owner.reporters

    def get_species_id(self, key: int) -> int:
        return self.genome_to_species[key]

    def get_species(self, key: int) -> Any:
        return self.species[self.genome_to_species[key]]

    def speciate(self, config: Any, population: dict[int, Any], generation: int) -> None:
        """Make these genomes the current generation, and place each in a species."""
        self.owner.config, self.owner.population = config, population
        self.owner.follow_script(speciate=True)

    def conclude(self) -> None:
        """Measure each species on the generation that was told, and report those that died."""
        engine = self.owner.engine
        measure = neat.math_util.stat_functions[engine.config.species_fitness_func]
        living = engine.ask().last_improved
        for key, species in self.species.items():
            species.fitness = measure(species.get_fitnesses())
            waited = engine.generation - 1 - species.last_improved
            if key - 1 not in living and waited >= engine.config.max_stagnation:
                self.reporters.species_stagnant(key, species)

    def refresh(self) -> None:
        """Show the engine's species, with the owner's genomes as their members."""
        generation, old = self.owner.engine.ask(), self.species
        self.species = {}
        for index, improved in generation.last_improved.items():
            born = max(generation.number - 1, 0) if improved is None else improved
            species = old.get(index + 1) or neat.species.Species(index + 1, born)
            species.members, species.last_improved = {}, born
            self.species[species.key] = species
        self.genome_to_species = {}
        genomes = self.owner.population.items()
        for (key, genome), index in zip(genomes, generation.species, strict=True):
            self.species[index + 1].members[key] = genome
            self.genome_to_species[key] = index + 1
