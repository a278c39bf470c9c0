"""Where neat-python's objects and its global random state meet ours. Nothing else imports neat."""

from importlib.metadata import distributions

if not any(each.version.startswith("2.") for each in distributions(name="neat-python")):
    raise ImportError("this needs neat-python 2.0: pip install 'neat-python==2.0.*'", name="neat")

from ._checkpointer import Checkpointer
from ._configs import Config, as_neat_python_config, build_config, neat_python_config
from ._evolution import SeededEvolution
from ._genomes import from_neat_python, to_neat_python
from ._networks import FeedForwardNetwork, RecurrentNetwork
from ._population import Population

__all__ = [
    "Checkpointer",
    "Config",
    "FeedForwardNetwork",
    "Population",
    "RecurrentNetwork",
    "SeededEvolution",
    "as_neat_python_config",
    "build_config",
    "from_neat_python",
    "neat_python_config",
    "to_neat_python",
]
