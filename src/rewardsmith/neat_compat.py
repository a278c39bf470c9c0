"""neat-python's interface on our engine. In place of ``import neat``, a script has::

    from rewardsmith import neat_compat as neat

The names below are ours. Any other, such as a reporter or ``ParallelEvaluator``, is neat-python's.
"""

from importlib import import_module
from types import SimpleNamespace
from typing import Any

from .neat.interop import Checkpointer, FeedForwardNetwork, Population, RecurrentNetwork
from .neat.interop import standard_config as Config  # noqa: N812

__all__ = ["Checkpointer", "Config", "Population", "checkpoint", "config", "nn", "population"]

# Scripts reach the same classes through neat-python's submodules too.
checkpoint = SimpleNamespace(Checkpointer=Checkpointer)
config = SimpleNamespace(Config=Config)
population = SimpleNamespace(Population=Population)
nn = SimpleNamespace(
    FeedForwardNetwork=FeedForwardNetwork,
    RecurrentNetwork=RecurrentNetwork,
    feed_forward=SimpleNamespace(FeedForwardNetwork=FeedForwardNetwork),
    recurrent=SimpleNamespace(RecurrentNetwork=RecurrentNetwork),
)


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("neat"), name)
