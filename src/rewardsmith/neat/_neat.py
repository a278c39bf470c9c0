"""A NEAT population, driven by ``ask`` and ``tell``."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike, NDArray

from rewardsmith import _checks
from rewardsmith.kernels import core

from ._checkpoint import Checkpoint
from ._config import ENGINE_VERSION, NeatConfig
from ._genome import Genome

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Genes, Network, NetworkBatch, Population

MAX_FITNESS = 1e300  # so that the difference of two is finite


class Generation:
    """The genomes that ``Neat.ask`` hands out, as a sequence. It is valid until ``tell``."""

    def __init__(self, config: NeatConfig, population: Population) -> None:
        self._config = config
        self._source = population
        self.number = population.generation

    @property
    def _population(self) -> Population:
        if self._source.generation != self.number:
            raise ValueError(f"generation {self.number} has been replaced; call ask() again")
        return self._source

    def __len__(self) -> int:
        return self._config.population

    def __getitem__(self, index: int) -> Genome:
        return Genome.from_native(self.genes(index), **self._config.shape)

    def __iter__(self) -> Iterator[Genome]:
        return (self[index] for index in range(len(self)))

    @property
    def species(self) -> list[int]:
        """The id of each genome's species."""
        return self._population.species_ids()

    @property
    def last_improved(self) -> dict[int, int | None]:
        """The generation in which each species last improved, by its id; None if it is new."""
        return {key: None if at < 0 else at for key, at in self._population.species()}

    @property
    def elites(self) -> dict[int, int]:
        """For each genome that was copied unchanged, its index in the generation before."""
        return self._population.elites()

    @property
    def restarted(self) -> bool:
        """Whether ``reset_on_extinction`` made this generation afresh."""
        return self._population.extinct

    def genes(self, index: int) -> Genes:
        """Return a genome in the kernels' form, which is much quicker to make than a ``Genome``."""
        return self._population.genes(range(len(self))[index])

    def network(self, index: int) -> Network:
        """Return one genome's network, to call a sample at a time."""
        return self._population.network(range(len(self))[index])

    def networks(self, indices: ArrayLike) -> NetworkBatch:
        """Return these genomes' networks, to call all at once, each with inputs of its own."""
        return self._population.networks(np.ascontiguousarray(indices, np.int32))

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

    Args:
        genomes: Founders. The first generation is these, unchanged, and then mutants of each in
            turn. Hidden nodes that have the same key are taken to be the same gene.

    Attributes:
        metadata: Plain data of the caller's, which ``save`` keeps with the population.
    """

    def __init__(self, config: NeatConfig, *, seed: int, genomes: Iterable[Genome] = ()) -> None:
        self.config = config
        self.seed = _checks.seed(seed)
        self.metadata: dict[str, Any] = {}
        self._population = core.Population(
            config.to_native(), self.seed, _founders(config, genomes)
        )
        self._asked = False
        self._best: Genes | None = None
        self.best_fitness = -np.inf

    @property
    def generation(self) -> int:
        """The number of generations that have been told."""
        return self._population.generation

    @property
    def n_species(self) -> int:
        """The number of species in the current generation."""
        return self._population.n_species

    @property
    def best(self) -> Genome:
        """The genome that was told the highest fitness so far, ``best_fitness``."""
        if self._best is None:
            raise ValueError("there is no best genome until tell() has been called")
        return Genome.from_native(self._best, **self.config.shape)

    def ask(self) -> Generation:
        """Return the generation to evaluate. Asking again gives the same one."""
        self._asked = True
        return Generation(self.config, self._population)

    def amend(self, genomes: Mapping[int, Genome]) -> None:
        """Replace genomes of the generation, by index, with ones that you have improved.

        Their offspring inherit the changes. Nodes may be altered but not added.
        """
        genes = {index: each.to_native() for index, each in genomes.items()}
        for index, genome in genomes.items():
            _checks.whole("a genome's index", index, 0, self.config.population - 1)
            old, new = (
                {x[0] for x in each[0]} for each in (self._population.genes(index), genes[index])
            )
            if genome.shape != self.config.shape or old != new:
                raise ValueError(f"genome {index} must keep its inputs, outputs and hidden nodes")
        self._population.replace(genes)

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

    def set_mutation(self, values: Mapping[str, float]) -> None:
        """Breed from the next ``tell`` on with other values for some of ``config.mutation``."""
        self.config = self.config.with_mutation(values)
        self._population.set_mutation(self.config.mutation)

    def copy(self, seed: int) -> Self:
        """Return a population that has the same genomes and species, and breeds on from a seed."""
        state = self.__getstate__()
        changes = {"seed": _checks.seed(seed), "metadata": deepcopy(self.metadata)}
        twin = type(self).__new__(type(self))
        twin.__setstate__(structs.replace(state, **changes))
        return twin

    def save(self, path: str | Path) -> None:
        """Write all that is needed to go on, up to 64 MB. An interruption spares the old file."""
        self.__getstate__().write(Path(path))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Resume from ``save``, with the very genomes that would have followed without a break.

        Raises:
            ValueError: The file is damaged, of another kind or from another version of the engine.
        """
        neat = cls.__new__(cls)
        neat.__setstate__(Checkpoint.read(Path(path)))
        return neat

    def __getstate__(self) -> Checkpoint:
        known = self.seed, self._asked, self._best, float(self.best_fitness), self.metadata
        return Checkpoint(ENGINE_VERSION, self.config, *known, **self._population.state())

    def __setstate__(self, saved: Checkpoint) -> None:
        self.config, self.seed, self.metadata = saved.config, saved.seed, saved.metadata
        self._asked, self._best, self.best_fitness = saved.asked, saved.best, saved.best_fitness
        self._population = core.Population(self.config.to_native(), self.seed, state=saved.state)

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


def _founders(config: NeatConfig, genomes: Iterable[Genome]) -> list[Genes]:
    founders = []
    for index, genome in enumerate(genomes):
        if index == config.population:
            raise ValueError(f"there are more genomes than the population of {index}")
        if not isinstance(genome, Genome):
            raise ValueError(
                f"genome {index} is a {type(genome).__name__}, not a rewardsmith.Genome; "
                "Genome.from_neat_python converts neat-python's"
            )
        if genome.shape != config.shape:
            raise ValueError(
                f"genome {index} has {genome.shape}, but the config has {config.shape}"
            )
        founders.append(genome.to_native())
    return founders
