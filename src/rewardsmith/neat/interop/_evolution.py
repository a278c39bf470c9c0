"""neat-python's own evolution, made to repeat from a seed and to bear rewards that change."""

import copy
import random
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any, Self

import neat

from ._genomes import number_of

type Starts = list[tuple[int, str, int]]  # each counter's part, name and next number

_GLOBAL_RANDOM = threading.RLock()


class SeededEvolution:
    """A ``neat.Population`` that is stepped a generation at a time, with a ``random`` of its own.

    Selection goes by ``genome.fitness``. Whatever compares one generation with another goes by
    ``genome.score`` times ``sign``, which a change of rewards does not move.

    Attributes:
        winner: The genome with the best score so far, as it was when it was scored.
    """

    def __init__(self, config: Any, seed: int, sign: int = 1) -> None:
        self.config = _fresh_copy(config)
        self.config.no_fitness_termination = True
        self.config.reset_on_extinction = True  # a training must reach its last generation
        self.winner: Any = None
        self._sign = sign
        self._random_state = random.Random(seed).getstate()
        with self._own_random():
            self.population = neat.Population(self.config, seed=seed)
        reproduction = self.population.reproduction
        reproduction.stagnation = _StagnationByScore(reproduction.stagnation, sign)

    def step(self, evaluate: Callable[[list[tuple[int, Any]], Any], object]) -> list[float]:
        """Have one generation evaluated, breed the next, and return the scores.

        Raises:
            ValueError: A genome was given no fitness or no score, or one that is not finite.
        """
        scores: list[float] = []

        def evaluate_afresh(genomes: list[tuple[int, Any]], config: Any) -> None:
            for _, genome in genomes:
                genome.fitness = genome.score = None  # an elite's are from other rewards
            evaluate(list(genomes), config)
            for _, genome in genomes:
                number_of(genome, "fitness")
                scores.append(number_of(genome, "score"))
            best = max((genome for _, genome in genomes), key=self._merit)
            if self.winner is None or self._merit(best) > self._merit(self.winner):
                self.winner = copy.deepcopy(best)

        self.population.best_genome = None  # its fitness may be cleared, and `winner` replaces it
        with self._own_random():
            self.population.run(evaluate_afresh, 1)
        return scores

    def copy(self, seed: int) -> Self:
        """Return an evolution that has come as far, and draws on from a new seed."""
        twin = copy.copy(self)
        twin._random_state = random.Random(seed).getstate()
        return twin

    def __getstate__(self) -> tuple[dict[str, Any], Starts]:
        """Return a deep copy, with each counter as its next number.

        A counter cannot be pickled, and neat-python's own way around that moves the original on.
        """
        starts = [(at, name, next(each)) for at, name, each in self._counters()]
        for at, name, _ in starts:
            setattr(self._parts[at], name, None)
        try:
            return copy.deepcopy(vars(self)), starts
        finally:
            self._count_from(starts)

    def __setstate__(self, state: tuple[dict[str, Any], Starts]) -> None:
        attributes, starts = state
        vars(self).update(attributes)
        self._count_from(starts)

    def _count_from(self, starts: Starts) -> None:
        for at, name, start in starts:
            setattr(self._parts[at], name, count(start))

    def set_mutation(self, values: Mapping[str, float]) -> None:
        """Breed on with other values for keys of the config's genome section."""
        vars(self.config.genome_config).update(values)

    @property
    def _parts(self) -> list[Any]:
        return [self.config.genome_config, self.population.reproduction, self.population.species]

    def _counters(self) -> Iterator[tuple[int, str, Iterator[int]]]:
        for at, part in enumerate(self._parts):
            yield from ((at, name, x) for name, x in vars(part).items() if isinstance(x, count))

    @property
    def n_species(self) -> int:
        return len(self.population.species.species)

    def _merit(self, genome: Any) -> float:
        return self._sign * float(genome.score)

    @contextmanager
    def _own_random(self) -> Iterator[None]:
        with _GLOBAL_RANDOM:
            theirs = random.getstate()
            random.setstate(self._random_state)
            try:
                yield
            finally:
                self._random_state = random.getstate()
                random.setstate(theirs)


class _StagnationByScore:
    """Shows the config's own stagnation class each genome's score in place of its fitness."""

    def __init__(self, stagnation: Any, sign: int) -> None:
        self._stagnation = stagnation
        self._sign = sign

    def update(self, species_set: Any, generation: int) -> Any:
        genomes = [x for species in species_set.species.values() for x in species.members.values()]
        shaped = [genome.fitness for genome in genomes]
        for genome in genomes:
            genome.fitness = self._sign * genome.score
        verdicts = self._stagnation.update(species_set, generation)
        for genome, fitness in zip(genomes, shaped, strict=True):
            genome.fitness = fitness
        return verdicts


def _fresh_copy(config: Any) -> Any:
    """Copy a config without the counter of node keys that earlier runs have left in it."""
    memo: dict[int, Any] = {}
    fresh = memo[id(config)] = copy.copy(config)
    for name, value in vars(config).items():
        try:
            vars(fresh)[name] = copy.deepcopy(value, memo)
        except TypeError as error:
            raise ValueError(
                f"each training needs its own config, but config.{name} cannot be copied "
                f"({error}). Make it in the fitness function instead"
            ) from None
    fresh.genome_config.node_indexer = None
    return fresh
