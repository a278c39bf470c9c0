"""NEAT: one engine for the inner loop, the outer loop and users' own problems."""

from ._config import Choice, NeatConfig, Trait
from ._genome import Connection, Genome, Node
from ._neat import Generation, Neat

__all__ = [
    "ENGINE_VERSION",
    "Choice",
    "Connection",
    "Generation",
    "Genome",
    "Neat",
    "NeatConfig",
    "Node",
    "Trait",
]

ENGINE_VERSION = 1  # raised by any change to the bytes that the engine gives
