"""What the tasks that train NEAT inside the kernel share."""

from typing import TYPE_CHECKING

from rewardsmith.learners.neat import Genome, NeatConfig

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Genes

GENOMES_PER_COHORT = 1500  # enough to keep the lanes over 90% busy


def cohort_size(neat: NeatConfig, episodes: int = 1) -> int:
    """Return how many trainings to advance together."""
    return max(GENOMES_PER_COHORT // (neat.population * episodes), 1)


def genome_of(neat: NeatConfig, genes: "Genes") -> Genome:
    return Genome.from_native(genes, neat.n_inputs, neat.n_outputs, neat.recurrent)
