"""The average of several genomes."""

from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean

import numpy as np
from msgspec import structs

from rewardsmith.neat import Connection, Genome


class Blend:
    """Each bias and weight, averaged over the genomes that have that gene.

    Under noise, selection keeps a population wandering around a good controller rather than on it.
    The wandering cancels in the average, which is often better than any member.
    """

    def __init__(self, genomes: Iterable[Genome]) -> None:
        biases, weights = defaultdict(list), defaultdict(list)
        for genome in genomes:
            for node in genome.nodes:
                biases[node.key].append(node.bias)
            for each in genome.connections:
                weights[each.source, each.target, each.enabled].append(each.weight)
        self._biases = {key: as_gene(fmean(values)) for key, values in biases.items()}
        self._connections = {
            key: Connection(key[0], key[1], as_gene(fmean(values)), key[2])
            for key, values in weights.items()
        }

    def onto(self, frame: Genome) -> Genome:
        """Return a genome with the averages in place of its own values, where there are any."""
        nodes = [structs.replace(x, bias=self._biases.get(x.key, x.bias)) for x in frame.nodes]
        connections = [
            self._connections.get((x.source, x.target, x.enabled), x) for x in frame.connections
        ]
        return structs.replace(frame, nodes=tuple(nodes), connections=tuple(connections))


def as_gene(value: float) -> float:
    """Round a value as the engine will, so that the genome comes back from it unchanged."""
    return float(np.float32(value))
