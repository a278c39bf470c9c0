"""What the tasks that train NEAT inside the kernel share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from rewardsmith.learners.neat import Genome, NeatConfig
from rewardsmith.trial import NativeLearners, Trial

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Cohort, Genes

GENOMES_PER_COHORT = 1500  # enough to keep the lanes over 90% busy


class CohortLearners(NativeLearners):
    """The trainings of a native ``Cohort``."""

    def __init__(self, cohort: "Cohort", neat: NeatConfig, longest: int) -> None:
        self.cohort = cohort
        self.longest = max(longest, 1)
        self._mutation = neat.mutation

    def cross(self, trials: Sequence[Trial], n_generations: int) -> NDArray[np.float64]:
        for index, trial in enumerate(trials):
            if trial.settings:
                self.cohort.set_mutation(index, self._mutation | trial.settings)
        return self.cohort.advance(np.array([x.reward_values for x in trials]), n_generations)

    def copy(self, target: int, others: Self, source: int, seed: int) -> None:
        self.cohort.copy(target, others.cohort, source, seed)


def cohort_size(neat: NeatConfig, episodes: int = 1) -> int:
    """Return how many trainings to advance together."""
    return max(GENOMES_PER_COHORT // (neat.population * episodes), 1)


def genome_of(neat: NeatConfig, genes: "Genes") -> Genome:
    return Genome.from_native(genes, neat.n_inputs, neat.n_outputs, neat.recurrent)
