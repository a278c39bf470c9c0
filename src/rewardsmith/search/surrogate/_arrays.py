"""Arithmetic on arrays that gives the same bytes on every machine.

Points are the columns of a matrix. Every sum goes through ``algebra`` or ``math.fsum``, and all
else is arithmetic on single elements.
"""

import math
from collections.abc import Callable
from itertools import count
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rewardsmith.kernels import core, load

if TYPE_CHECKING:
    from rewardsmith.kernels import _algebra as algebra
else:
    algebra = load("_algebra")

__all__ = ["Matrix", "Random", "algebra", "column_means", "each_of", "root_mean_square"]

type Matrix = NDArray[np.float64]


class Random:
    """A stream of random arrays."""

    def __init__(self, seed: int, key: int) -> None:
        self._seeds = (core.hash_keys(seed, key, each) for each in count())

    def normals(self, *shape: int) -> Matrix:
        normals = core.random_normals(next(self._seeds), math.prod(shape))
        return np.fromiter(normals, np.float64, len(normals)).reshape(shape)

    def shares(self, *shape: int) -> Matrix:
        """Return numbers from 0 to 1."""
        bits = np.fromiter(core.random_bits(next(self._seeds), math.prod(shape)), np.uint64)
        return np.reshape((bits >> 11) / 2.0**53, shape)


def each_of(function: Callable[[float], float], values: Matrix) -> Matrix:
    return np.fromiter(map(function, values.ravel().tolist()), np.float64).reshape(values.shape)


def column_means(matrix: Matrix) -> Matrix:
    return algebra.inner(np.ones((len(matrix), 1)), matrix).ravel() / len(matrix)


def root_mean_square(values: Matrix) -> float:
    unit = float(np.abs(values).max(initial=0)) or 1.0  # keeps the squares within range
    return unit * math.sqrt(fmean(np.square(values / unit).ravel().tolist() or [0]))
