"""The engine's networks, under the names that neat-python's scripts call them by."""

from functools import cached_property
from typing import Any, ClassVar

import neat

from ._genomes import LazyGenome, from_neat_python
from ._refused import Refused


class _Network:
    """``activate`` and ``reset`` are the kernel's own methods, so a call costs nothing extra."""

    recurrent: ClassVar[bool]
    theirs: ClassVar[Any]

    values = Refused("create the network with neat-python's own class")

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        """Leave a network that is made from a list of nodes to neat-python."""
        return cls.theirs(*args, **kwargs)

    def _wire(self, genome: Any, config: Any) -> None:
        self._origin = genome, config
        settings = config.genome_config
        self.input_nodes, self.output_nodes = settings.input_keys, settings.output_keys
        network = genome.network(self.recurrent) if isinstance(genome, LazyGenome) else None
        if network is None:
            network = from_neat_python(genome, config, recurrent=self.recurrent).network()
        self.activate, self.reset = network.activate, network.reset

    @classmethod
    def create(cls, genome: Any, config: Any, *args: Any, **kwargs: Any) -> Any:
        """Return the network of a genome from either library.

        It is neat-python's if it has that one's further options, or cycles to ignore in its way.
        """
        if args or kwargs or not (cls.recurrent or config.genome_config.feed_forward):
            return cls.theirs.create(genome, config, *args, **kwargs)
        network = object.__new__(cls)
        network._wire(genome, config)
        return network

    @cached_property
    def node_evals(self) -> Any:
        """The nodes as neat-python lists them, for code that inspects or exports a network."""
        return self.theirs.create(*self._origin).node_evals

    def __reduce__(self) -> tuple[Any, ...]:
        """Make a copy or a pickle neat-python's own network, with no memory of earlier steps."""
        return self.theirs, (self.input_nodes, self.output_nodes, self.node_evals)


class FeedForwardNetwork(_Network):
    recurrent = False
    theirs = neat.nn.FeedForwardNetwork


class RecurrentNetwork(_Network):
    recurrent = True
    theirs = neat.nn.RecurrentNetwork
