import numpy as np
from numpy.typing import NDArray

type _Matrix = NDArray[np.float64]

def inner(left: _Matrix, right: _Matrix) -> _Matrix:
    """Return ``left.T @ right``."""

def cholesky(square: _Matrix, least: float) -> _Matrix:
    """Return the upper U with ``U.T @ U == square``, raising any pivot below ``least`` to it."""

def solve(factor: _Matrix, right: _Matrix) -> _Matrix:
    """Return the X with ``factor.T @ X == right``, for an upper triangular factor."""

def matern(left: _Matrix, right: _Matrix) -> _Matrix:
    """Return the Matérn 5/2 covariance of each two columns."""
