"""The average of several genomes."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from msgspec import structs

from rewardsmith.learners.neat import Genome


def blend(frame: Genome, genomes: Sequence[Genome]) -> Genome:
    """Return ``frame`` with each bias and weight averaged over the genomes that have that gene.

    Under noise, selection keeps a population wandering around a good controller rather than on it.
    The wandering cancels in the average, which is often better than any member.
    """
    biases, weights = defaultdict(list), defaultdict(list)
    for genome in [frame, *genomes]:
        for node in genome.nodes:
            biases[node.key].append(node.bias)
        for each in genome.connections:
            weights[each.source, each.target, each.enabled].append(each.weight)

    def average(values: list[float]) -> float:
        return float(np.float32(fmean(values)))

    nodes = [structs.replace(node, bias=average(biases[node.key])) for node in frame.nodes]
    connections = [
        structs.replace(each, weight=average(weights[each.source, each.target, each.enabled]))
        for each in frame.connections
    ]
    return structs.replace(frame, nodes=tuple(nodes), connections=tuple(connections))
