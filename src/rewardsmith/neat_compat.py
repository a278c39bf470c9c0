"""neat-python's interface on our engine. In place of ``import neat``, a script has::

    from rewardsmith import neat_compat as neat

The names below are ours. Any other, such as a reporter or ``ParallelEvaluator``, is neat-python's.
"""

from importlib import import_module
from types import SimpleNamespace
from typing import Any

from .neat.interop import (
    Checkpointer,
    Config,
    FeedForwardNetwork,
    Population,
    RecurrentNetwork,
)

__all__ = ["Checkpointer", "Config", "Population", "checkpoint", "config", "nn", "population"]


def _submodule(name: str, **ours: object) -> SimpleNamespace:
    """Return one of neat-python's with our classes in it, since scripts reach them there too."""
    return SimpleNamespace(**vars(import_module(f"neat.{name}")) | ours)


checkpoint = _submodule("checkpoint", Checkpointer=Checkpointer, Population=Population)
config = _submodule("config", Config=Config)
population = _submodule("population", Population=Population)
nn = _submodule(
    "nn",
    FeedForwardNetwork=FeedForwardNetwork,
    RecurrentNetwork=RecurrentNetwork,
    feed_forward=_submodule("nn.feed_forward", FeedForwardNetwork=FeedForwardNetwork),
    recurrent=_submodule("nn.recurrent", RecurrentNetwork=RecurrentNetwork),
)


def __getattr__(name: str) -> Any:
    if name.startswith("_") and name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("neat"), name)
