"""A NEAT population, driven by ``ask`` and ``tell``."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rewardsmith import _checks
from rewardsmith.kernels import core

from ._config import NeatConfig
from ._genome import Genome

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Genes, Network, Population

MAX_FITNESS = 1e300  # so that the difference of two is finite


class Generation:
    """The genomes that ``Neat.ask`` hands out, as a sequence. It is valid until ``tell``."""

    def __init__(self, config: NeatConfig, population: "Population") -> None:
        self._config = config
        self._source = population
        self.number = population.generation

    @property
    def _population(self) -> "Population":
        if self._source.generation != self.number:
            raise ValueError(f"generation {self.number} has been replaced; call ask() again")
        return self._source

    def __len__(self) -> int:
        return self._config.population

    def __getitem__(self, index: int) -> Genome:
        return _genome(self._config, self._population.genes(range(len(self))[index]))

    def __iter__(self) -> Iterator[Genome]:
        return (self[index] for index in range(len(self)))

    @property
    def species(self) -> list[int]:
        """The id of each genome's species."""
        return self._population.species_ids()

    def network(self, index: int) -> "Network":
        """Return one genome's network, to call a sample at a time."""
        return self._population.network(range(len(self))[index])

    def activate(self, inputs: ArrayLike) -> NDArray[np.float32]:
        """Run every genome on every sample; recurrent ones take the samples as a sequence.

        Args:
            inputs: Of shape (n_samples, n_inputs).

        Returns:
            Outputs of shape (n_genomes, n_samples, n_outputs).
        """
        samples = np.ascontiguousarray(inputs, dtype=np.float32)
        if samples.ndim != 2 or samples.shape[1] != self._config.n_inputs:
            wanted = f"(n_samples, {self._config.n_inputs})"
            raise ValueError(f"inputs must have the shape {wanted}, not {samples.shape}")
        outputs = np.empty((len(self), len(samples), self._config.n_outputs), dtype=np.float32)
        self._population.activate(samples, outputs)
        return outputs


class Neat:
    """Evolves networks for any problem: ``ask`` for a generation, then ``tell`` its fitness.

    The same config, seed and fitness give the same genomes on every machine.
    """

    def __init__(self, config: NeatConfig, *, seed: int) -> None:
        self.config = config
        self._population = core.Population(config.to_native(), _checks.seed(seed))
        self._asked = False
        self._best: Genes | None = None
        self.best_fitness = -np.inf

    @property
    def generation(self) -> int:
        """The number of generations that have been told."""
        return self._population.generation

    @property
    def n_species(self) -> int:
        return self._population.n_species

    @property
    def best(self) -> Genome:
        """The genome that was told the highest fitness so far, ``best_fitness``."""
        if self._best is None:
            raise ValueError("there is no best genome until tell() has been called")
        return _genome(self.config, self._best)

    def ask(self) -> Generation:
        """Return the generation to evaluate. Asking again gives the same one."""
        self._asked = True
        return Generation(self.config, self._population)

    def tell(self, fitness: ArrayLike, *, merit: ArrayLike | None = None) -> None:
        """Breed the next generation.

        Args:
            fitness: One number for each genome; higher is better.
            merit: What stagnation and ``best`` go by, if fitness cannot be compared from one
                generation to the next.

        Raises:
            ValueError: ``ask`` was not called, or a fitness is missing or not finite. The
                generation is then still open.
        """
        if not self._asked:
            raise ValueError("tell() needs a generation: call ask() first")
        scores = self._checked("fitness", fitness)
        merits = scores if merit is None else self._checked("merit", merit)
        leader = int(merits.argmax())
        if merits[leader] > self.best_fitness:
            self._best, self.best_fitness = self._population.genes(leader), float(merits[leader])
        self._population.advance(scores, merits)
        self._asked = False

    def _checked(self, name: str, given: ArrayLike) -> NDArray[np.float64]:
        values = np.ascontiguousarray(given, dtype=np.float64)
        size = self.config.population
        if values.ndim == 1 and len(values) < size:
            raise ValueError(f"genome {len(values)} has no {name}: {size} values are needed")
        if values.shape != (size,):
            raise ValueError(f"{name} must have the shape ({size},), not {values.shape}")
        sound = np.abs(values) <= MAX_FITNESS
        if not sound.all():
            index = int(sound.argmin())
            raise ValueError(f"genome {index} needs a finite {name}, not {values[index]}")
        return values


def _genome(config: NeatConfig, genes: "Genes") -> Genome:
    return Genome.from_native(genes, config.n_inputs, config.n_outputs, config.recurrent)
