"""NEAT: one engine for the inner loop, the outer loop and users' own problems."""

from ._config import ENGINE_VERSION, MAX_VALUE, MUTATION, Choice, NeatConfig, Trait
from ._genome import Connection, Genome, Node
from ._neat import Generation, Neat

__all__ = [
    "ENGINE_VERSION",
    "MAX_VALUE",
    "MUTATION",
    "Choice",
    "Connection",
    "Generation",
    "Genome",
    "Neat",
    "NeatConfig",
    "Node",
    "Trait",
]
