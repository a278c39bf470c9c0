"""A genome as plain, checked data."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from rewardsmith import _checks, _files
from rewardsmith.kernels import core

from ._config import MAX_INPUTS, MAX_NODES
from ._kinds import ACTIVATIONS, AGGREGATIONS, KIND_NAMES

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Genes, Network, Shape

MAX_KEY = 2**30
MAX_FLOAT32 = 3e38
NUMBER = float, Real  # a float is told several times sooner than a Real


class Node(Struct, frozen=True, forbid_unknown_fields=True):
    """A node computes activation(bias + response * aggregation(its weighted sources))."""

    key: int
    bias: float = 0.0
    response: float = 1.0
    activation: str = "sigmoid"
    aggregation: str = "sum"


class Connection(Struct, frozen=True, forbid_unknown_fields=True):
    """A weighted link between two nodes, by their keys. A disabled one carries nothing."""

    source: int
    target: int
    weight: float
    enabled: bool = True


class Genome(Struct, frozen=True, forbid_unknown_fields=True):
    """A network's genes. Keys are as in neat-python: inputs -1, -2, ..., and outputs 0, 1, ...

    Raises:
        ValueError: A gene is repeated, dangles or is not finite, an output has no node, or a
            feed-forward genome has a cycle.
    """

    n_inputs: int
    n_outputs: int
    nodes: tuple[Node, ...]
    connections: tuple[Connection, ...]
    recurrent: bool = False

    def __post_init__(self) -> None:
        # The kernels trust these checks, so nothing may stay a list that can change after them.
        force_setattr(self, "nodes", tuple(self.nodes))
        force_setattr(self, "connections", tuple(self.connections))
        force_setattr(self, "n_inputs", _checks.whole("n_inputs", self.n_inputs, 1, MAX_INPUTS))
        force_setattr(self, "n_outputs", _checks.whole("n_outputs", self.n_outputs, 1, MAX_NODES))
        _checks.whole("the number of nodes", len(self.nodes), self.n_outputs, MAX_NODES)
        sources: dict[int, set[int]] = {}
        for node in self.nodes:
            if not isinstance(node, Node):
                raise ValueError(f"a genome's nodes must be Nodes, not {_checks.brief(node)}")
            if _checks.whole("a node's key", node.key, 0, MAX_KEY) in sources:
                raise ValueError(f"node {node.key} appears twice")
            _checks.finite(f"node {node.key}'s bias", node.bias, -MAX_FLOAT32, MAX_FLOAT32)
            _checks.finite(f"node {node.key}'s response", node.response, -MAX_FLOAT32, MAX_FLOAT32)
            _checks.choice("activation", node.activation, ACTIVATIONS)
            _checks.choice("aggregation", node.aggregation, AGGREGATIONS)
            sources[node.key] = set()
        if missing := set(range(self.n_outputs)) - sources.keys():
            raise ValueError(f"output {min(missing)} has no node")
        inputs = range(-self.n_inputs, 0)
        for each in self.connections:
            if not isinstance(each, Connection):
                raise ValueError(f"connections must be Connections, not {_checks.brief(each)}")
            source, weight, others = each.source, each.weight, sources.get(each.target)
            if others is None or not (source in inputs or source in sources):
                raise ValueError(f"{each} joins a node that the genome does not have")
            if source in others:
                raise ValueError(f"the connection from {source} to {each.target} appears twice")
            if not (isinstance(weight, NUMBER) and -MAX_FLOAT32 <= weight <= MAX_FLOAT32):
                raise ValueError(f"{each} needs a finite weight")
            others.add(source)
        inner = {key: found for key in sources if (found := sources[key] & sources.keys())}
        if inner and not self.recurrent:
            try:
                TopologicalSorter(inner).prepare()
            except CycleError as error:
                cycle = _checks.brief(error.args[1])
                raise ValueError(f"a feed-forward genome has the cycle {cycle}") from None

    @property
    def n_enabled(self) -> int:
        """The number of enabled connections."""
        return sum(each.enabled for each in self.connections)

    def network(self) -> Network:
        """Return a network to call a sample at a time, with ``activate(inputs)``."""
        return core.Network(self.shape, self.to_native())

    def save(self, path: str | Path) -> None:
        """Write the network in neat-python's JSON format, which holds only the genes in use."""
        from .files import network_json

        _files.replace(Path(path), network_json(self).encode())

    @staticmethod
    def load(path: str | Path) -> Genome:
        """Read a network that ``save`` or neat-python's ``export_network_json`` wrote."""
        from .files import load_network

        return load_network(Path(path))

    def to_neat_python(self, key: int = 0) -> Any:
        """Return a ``neat.DefaultGenome`` with the same genes, and this key."""
        from .interop import to_neat_python

        return to_neat_python(self, key)

    @staticmethod
    def from_neat_python(genome: Any, config: Any, *, recurrent: bool | None = None) -> Genome:
        """Convert a genome of neat-python, with all its genes.

        Args:
            config: Its ``neat.Config``, which has the numbers of inputs and outputs.
            recurrent: Whether it is run as a ``RecurrentNetwork``; by default, as the config says.

        Raises:
            ValueError: It has a custom function or a time constant, or is not a sound genome.
        """
        from .interop import from_neat_python

        return from_neat_python(genome, config, recurrent=recurrent)

    def pruned(self) -> Self:
        """Return the same network with only the genes that an output depends on."""
        incoming: dict[int, list[int]] = {node.key: [] for node in self.nodes}
        for each in self.connections:
            if each.enabled and each.source >= 0:
                incoming[each.target].append(each.source)
        needed, unvisited = set(), list(range(self.n_outputs))
        while unvisited:
            if (key := unvisited.pop()) not in needed:
                needed.add(key)
                unvisited += incoming[key]
        nodes = tuple(node for node in self.nodes if node.key in needed)
        used = tuple(each for each in self.connections if each.enabled and each.target in needed)
        return replace(self, nodes=nodes, connections=used)

    def to_svg(
        self, input_names: Sequence[str] | None = None, output_names: Sequence[str] | None = None
    ) -> str:
        """Draw the genome, as an SVG element for a file or for an HTML page.

        Nodes and text take the page's text colour. A connection's width shows its weight, and
        negative ones are dashed. Each gene has a tooltip with its values.
        """
        from ._drawing import draw

        return draw(self, input_names, output_names)

    def _repr_svg_(self) -> str:
        return self.to_svg()  # which notebooks show

    @property
    def shape(self) -> Shape:
        return {"n_inputs": self.n_inputs, "n_outputs": self.n_outputs, "recurrent": self.recurrent}

    def to_native(self) -> Genes:
        # As Python's integers, since NumPy's would wrap round.
        ids = {node.key: int(node.key) + self.n_inputs for node in self.nodes}
        return [
            (
                ids[node.key],
                ACTIVATIONS[node.activation] | AGGREGATIONS[node.aggregation],
                node.bias,
                node.response,
            )
            for node in self.nodes
        ], [
            (ids.get(x.source) or ~int(x.source), ids[x.target], x.weight, bool(x.enabled))
            for x in self.connections
        ]

    @classmethod
    def from_native(cls, genes: Genes, n_inputs: int, n_outputs: int, recurrent: bool) -> Self:
        def key(node_id: int) -> int:
            return ~node_id if node_id < n_inputs else node_id - n_inputs

        if unknown := {node[1] for node in genes[0]} - KIND_NAMES.keys():
            raise ValueError(f"there is no kind of node {min(unknown)}")
        nodes = [Node(key(at), bias, gain, *KIND_NAMES[kind]) for at, kind, bias, gain in genes[0]]
        connections = [Connection(key(a), key(b), weight, on) for a, b, weight, on in genes[1]]
        return cls(n_inputs, n_outputs, tuple(nodes), tuple(connections), recurrent)
