"""Genomes, to and from neat-python's ``DefaultGenome``."""

import math
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import neat

from rewardsmith.kernels import core

from .._genome import Connection, Genome, Node
from .._neat import MAX_FITNESS

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Genes, Network, Shape


def from_neat_python(genome: Any, config: Any, *, recurrent: bool | None = None) -> Genome:
    """See ``Genome.from_neat_python``."""
    nodes = []
    for key, gene in sorted(genome.nodes.items()):
        if not hasattr(gene, "activation") or getattr(gene, "time_constant", 1) != 1:
            raise ValueError(
                f"node {key} is of a CTRNN or a spiking network, which cannot run here"
            )
        nodes.append(Node(key, gene.bias, gene.response, gene.activation, gene.aggregation))
    connections = tuple(
        Connection(source, target, gene.weight, bool(gene.enabled))
        for (source, target), gene in genome.connections.items()
    )
    shape = config.genome_config
    check_built_in(config, {x.activation for x in nodes}, {x.aggregation for x in nodes})
    recurrent = not shape.feed_forward if recurrent is None else recurrent
    return Genome(shape.num_inputs, shape.num_outputs, tuple(nodes), connections, recurrent)


def check_built_in(config: Any, activations: set[str], aggregations: set[str]) -> None:
    """Refuse a function of the user's, even one that has taken a built-in name."""
    for names, functions in (
        (activations, config.genome_config.activation_defs.functions),
        (aggregations, config.genome_config.aggregation_function_defs.functions),
    ):
        for name in sorted(names & functions.keys()):
            if not functions[name].__module__.startswith("neat."):
                raise ValueError(
                    f"{name} is a custom function, which cannot run here; use a built-in one, "
                    "or stay on neat-python with rewardsmith.neat_python_task"
                )


def to_neat_python(genome: Genome, key: int = 0) -> Any:
    """See ``Genome.to_neat_python``."""
    converted = neat.DefaultGenome(key)
    for node in genome.nodes:
        gene = converted.nodes[node.key] = neat.genes.DefaultNodeGene(node.key)
        gene.bias, gene.response, gene.time_constant = node.bias, node.response, 1.0
        gene.activation, gene.aggregation = node.activation, node.aggregation
    for each in genome.connections:
        ends = each.source, each.target
        # Negative, so that it is never one that neat-python hands out.
        innovation = ~(each.target << 32 | each.source + genome.n_inputs)
        gene = converted.connections[ends] = neat.genes.DefaultConnectionGene(ends, innovation)
        gene.weight, gene.enabled = each.weight, each.enabled
    return converted


def number_of(genome: Any, attribute: str) -> float:
    """Return what a fitness function has set on a genome."""
    value = getattr(genome, attribute)
    with suppress(TypeError):
        if math.fabs(value) <= MAX_FITNESS:
            return float(value)
    raise ValueError(f"genome {genome.key} needs a finite {attribute}, not {value!r}")


class LazyGenome(neat.DefaultGenome):  # type: ignore[misc]
    """One of the engine's genomes as a ``DefaultGenome``, whose gene objects are made if read.

    A copy or a pickle of it is a plain ``DefaultGenome``, which loads without rewardsmith.
    """

    def __init__(self, key: int, shape: Shape, genes: Genes) -> None:
        self.key = key
        self.fitness: float | None = None
        self._native = shape, genes

    def network(self, recurrent: bool) -> Network | None:
        """Wire the engine's genes, unless they may have been edited or have unwanted cycles."""
        shape, genes = self._native
        if "nodes" in vars(self) or "connections" in vars(self) or shape["recurrent"] > recurrent:
            return None
        return core.Network({**shape, "recurrent": recurrent}, genes)

    @cached_property
    def _plain(self) -> Any:
        shape, genes = self._native
        plain = to_neat_python(Genome.from_native(genes, **shape))
        self._as_made = _contents(plain)
        return plain

    @cached_property
    def nodes(self) -> Any:
        return self._plain.nodes

    @cached_property
    def connections(self) -> Any:
        return self._plain.connections

    @property
    def is_edited(self) -> bool:
        """Whether the script has changed its genes."""
        is_read = "nodes" in vars(self) or "connections" in vars(self)
        return is_read and _contents(self) != vars(self).get("_as_made")

    def __reduce__(self) -> tuple[Any, ...]:
        state = attributes_of(self) | {"nodes": self.nodes, "connections": self.connections}
        return neat.DefaultGenome, (self.key,), state


def attributes_of(genome: Any) -> dict[str, Any]:
    """Return the key, the fitness and whatever the script has added."""
    genes = ("_native", "_plain", "_as_made", "nodes", "connections")
    return {name: value for name, value in vars(genome).items() if name not in genes}


def _contents(genome: Any) -> list[tuple[object, dict[str, Any]]]:
    genes = genome.nodes | genome.connections
    return [(key, vars(gene).copy()) for key, gene in genes.items()]
