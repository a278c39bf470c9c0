"""The surrogate: one model of what all trainings so far say about any rewards, and its uses."""

from ._acquisition import Acquisition, Estimate, opening_points
from ._arrays import Matrix, Random, column_means
from ._observations import Observations
from ._process import Surrogate
from ._space import Space
from ._terms import Policies
from ._warm_start import EarlierTraining

__all__ = [
    "Acquisition",
    "EarlierTraining",
    "Estimate",
    "Matrix",
    "Observations",
    "Policies",
    "Random",
    "Space",
    "Surrogate",
    "column_means",
    "opening_points",
]
