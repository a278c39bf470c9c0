"""What the tasks that train NEAT inside the kernel share."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from rewardsmith.kernels.cuda import Networks
from rewardsmith.neat import Genome, NeatConfig

from ._learners import NativeLearners
from ._trial import Trial

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Genes, TrainingBatch


# Enough to keep the lanes over 90% busy, or to breed half a batch while a GPU plays the rest.
EPISODES_PER_BATCH = {"cpu": 1500, "cuda": 9600}


class BatchLearners(NativeLearners):
    """The trainings of a native ``TrainingBatch``."""

    def __init__(self, batch: TrainingBatch, neat: NeatConfig, longest: int) -> None:
        self.batch = batch
        self.longest = max(longest, 1)
        self._mutation = neat.mutation

    def step(self, trials: Sequence[Trial], n_generations: int) -> NDArray[np.float64]:
        for index, trial in enumerate(trials):
            if trial.settings:
                self.batch.set_mutation(index, self._mutation | trial.settings)
        return self.batch.advance(self.weights(trials), n_generations)

    def weights(self, trials: Sequence[Trial]) -> NDArray[np.float64]:
        """Return [trial, term]."""
        return np.array([trial.reward_values for trial in trials])

    def copy(self, target: int, others: Self, source: int, seed: int) -> None:
        self.batch.copy(target, others.batch, source, seed)


class Agents[Agent](Sequence[Agent]):
    """Each training's best genome and outcome, made into an agent only when it is asked for.

    A search never asks, and on a GPU it would spend longer on these than on their trainings.
    """

    def __init__(
        self, batch: TrainingBatch, size: int, make: Callable[[Genes, list[float]], Agent]
    ) -> None:
        self._batch, self._indices, self._make = batch, range(size), make

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[at] for at in self._indices[index]]
        return self._make(*self._batch.best(self._indices[index]))


def batch_size(neat: NeatConfig, episodes: int = 1, device: str = "cpu") -> int:
    """Return how many trainings to advance together."""
    return max(EPISODES_PER_BATCH[device] // (neat.population * episodes), 1)


def networks_of(neat: NeatConfig) -> Networks:
    """Return what a GPU's kernel may assume of the genomes that these settings breed."""
    native = neat.to_native()
    kinds = 0
    for choice in native["activation"], native["aggregation"]:
        kinds |= choice["initial"] | (choice["options"] if choice["mutate_rate"] else 0)
    return Networks(neat.n_inputs, neat.n_outputs, neat.recurrent, kinds)


def genome_of(neat: NeatConfig, genes: Genes) -> Genome:
    return Genome.from_native(genes, neat.n_inputs, neat.n_outputs, neat.recurrent)
