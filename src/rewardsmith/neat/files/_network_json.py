"""Networks in the format of neat-python's ``export_network_json``, version 1.0."""

import json
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from rewardsmith import _checks, _files

from .._config import MAX_INPUTS, MAX_NODES
from .._genome import Connection, Genome, Node
from ._pickles import refuse_pickle


class Function(Struct):
    name: str
    custom: bool = False


class Neuron(Struct):
    id: int
    type: str
    activation: Function
    aggregation: Function
    bias: float
    response: float


class Link(Struct):
    source: int = field(name="from")
    target: int = field(name="to")
    weight: float
    enabled: bool


class Topology(Struct):
    num_inputs: int
    num_outputs: int
    input_keys: list[int]
    output_keys: list[int]

    @classmethod
    def of(cls, n_inputs: int, n_outputs: int) -> Topology:
        inputs = range(-1, -_checks.whole("num_inputs", n_inputs, 1, MAX_INPUTS) - 1, -1)
        outputs = range(_checks.whole("num_outputs", n_outputs, 1, MAX_NODES))
        return cls(n_inputs, n_outputs, list(inputs), list(outputs))


class Network(Struct):
    format_version: str
    network_type: str
    metadata: dict[str, Any]
    topology: Topology
    nodes: list[Neuron]
    connections: list[Link]


def network_json(genome: Genome) -> str:
    """Return what neat-python would export: the nodes that it computes, in an order that works."""
    used = genome.pruned()
    sources: dict[int, list[int]] = {node.key: [] for node in used.nodes}
    for each in used.connections:
        sources[each.target].append(each.source)
    if genome.recurrent:
        order = [key for key in sources if sources[key]]  # any other stays at 0
    else:
        order = [key for key in TopologicalSorter(sources).static_order() if key >= 0]
    nodes = {node.key: node for node in used.nodes}
    neurons = [
        _neuron(nodes[key], "output" if key < genome.n_outputs else "hidden") for key in order
    ]
    topology = Topology.of(genome.n_inputs, genome.n_outputs)
    neurons += [
        _neuron(Node(key, 0, 1, "identity", "none"), "input") for key in topology.input_keys
    ]
    links = [Link(each.source, each.target, float(each.weight), True) for each in used.connections]
    kind = "recurrent" if genome.recurrent else "feedforward"
    network = Network("1.0", kind, {}, topology, neurons, links)
    return json.dumps(msgspec.to_builtins(network), indent=2) + "\n"


def _neuron(node: Node, role: str) -> Neuron:
    functions = Function(node.activation), Function(node.aggregation)
    return Neuron(node.key, role, *functions, float(node.bias), float(node.response))


def load_network(path: Path) -> Genome:
    refuse_pickle(path)
    data = _files.read_json(path)
    try:
        return _genome(msgspec.convert(data, Network))
    except ValueError as error:
        raise ValueError(f"{path} is not a network that can run here: {error}") from None


def _genome(network: Network) -> Genome:
    if network.format_version.partition(".")[0] != "1":
        raise ValueError(f"its format_version is {network.format_version}, not 1.0")
    if network.network_type not in ("feedforward", "recurrent"):
        raise ValueError(f"its type is {network.network_type}, not feedforward or recurrent")
    topology = network.topology
    if topology != Topology.of(topology.num_inputs, topology.num_outputs):
        raise ValueError("input_keys must be -1, -2, ... and output_keys 0, 1, ...")
    nodes = []
    for each in network.nodes:
        if each.id >= 0:  # inputs have no genes
            for function in (each.activation, each.aggregation):
                if function.custom:
                    raise ValueError(f"node {each.id} has the custom function {function.name!r}")
            names = each.activation.name, each.aggregation.name
            nodes.append(Node(each.id, each.bias, each.response, *names))
    links = tuple(Connection(*msgspec.structs.astuple(each)) for each in network.connections)
    # A node that neat-python does not compute is not listed, and stays at 0.
    read = {*topology.output_keys, *(each.source for each in links if each.source >= 0)}
    silent = read - {node.key for node in nodes} - {each.target for each in links}
    nodes += [Node(key, activation="identity") for key in silent]
    nodes.sort(key=lambda node: node.key)
    recurrent = network.network_type == "recurrent"
    return Genome(topology.num_inputs, topology.num_outputs, tuple(nodes), links, recurrent)
