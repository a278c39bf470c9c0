"""A Gaussian process: what all trainings so far say about the margin at any point.

Points are the columns of a matrix. Every sum goes through ``algebra``, and all else is arithmetic
on single elements, so that the model gives the same bytes on every machine.
"""

import math
from collections import deque
from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rewardsmith.kernels import core, load

if TYPE_CHECKING:
    from rewardsmith.kernels import _algebra as algebra
else:
    algebra = load("_algebra")

Matrix = NDArray[np.float64]

MAX_POINTS = 320  # fitting takes their cube, so the oldest rounds are forgotten
MAX_SPREADS = 1000
ROUND_VARIANCE = 400.0  # so wide that only differences within a round count
JITTER = 1e-6
PRIOR_OCTAVES = 0.85  # how far a length or the noise is expected to be from its first guess
STEP_OCTAVES = 0.45
N_STEPS = 2
LEAST_SPREAD = 0.05  # of a seed, as a share of the usual variance
LN_2 = 0.6931471805599453


class Observed(NamedTuple):
    """One round: candidates that shared their seeds."""

    points: Matrix
    gains: Matrix  # over the round's mean, in units of its spread
    n_seeds: float  # the effective number


class Model:
    """A Matérn 5/2 process with a length for each coordinate, learned as the rounds come in."""

    def __init__(self, lengths: Sequence[float]) -> None:
        self._guess = np.array([*lengths, 1.0])  # the last is the deviation of one seed's noise
        self._octaves = np.zeros(len(self._guess))
        self._rounds: deque[Observed] = deque()
        self._spreads: deque[float] = deque(maxlen=MAX_SPREADS)

    def observe(self, points: Matrix, margins: Matrix) -> None:
        """Take a round's margins, as [seed, candidate].

        Each seed is measured in its own spread. One on which all candidates do alike, say because
        nothing is ever learned there, tells little about them and counts for little.
        """
        centred = [row - fmean(row) for row in margins]
        spreads = list(map(_root_mean_square, centred))
        self._spreads += spreads
        usual = _root_mean_square(np.array(self._spreads)) or 1.0
        gains, weight = np.zeros(margins.shape[1]), 1e-3
        for row, spread in zip(centred, spreads, strict=True):
            share = spread / usual
            gains += min(share, 1) * row / usual / math.sqrt(share * share + LEAST_SPREAD)
            weight += min(share, 1)
        self._rounds.append(Observed(points, gains / weight, weight))
        while sum(len(each.gains) for each in self._rounds) > MAX_POINTS:
            self._rounds.popleft()

    def fit(self) -> None:
        """Learn from what has been observed. It must follow ``observe`` before any prediction."""
        self.points = np.hstack([each.points for each in self._rounds])
        self._factorise()
        for _ in range(N_STEPS):
            slopes = self._slopes()
            self._octaves += STEP_OCTAVES * slopes / np.sqrt(slopes * slopes + 2)
            self._factorise()

    def mean(self, points: Matrix) -> Matrix:
        """Return the expected gain at each point."""
        return algebra.inner(self._weights, self._covariance(self.points, points)).ravel()

    def sample(self, points: Matrix, normals: Matrix) -> Matrix:
        """Turn normal deviates, as [point, draw], into gains as they might be, as [draw, point]."""
        whitened = algebra.solve(self._factor, self._covariance(self.points, points))
        doubt = self._covariance(points, points) - algebra.inner(whitened, whitened)
        factor = algebra.cholesky(doubt + JITTER * np.eye(len(doubt)), JITTER)
        spread = math.sqrt(self._variance) * algebra.inner(normals, factor)
        return algebra.inner(self._whitened, whitened) + spread

    def _factorise(self) -> None:
        sizes = [len(each.gains) for each in self._rounds]
        scales = self._guess * list(map(core.exact_exp2, self._octaves))
        self._lengths = scales[:-1, None]
        n_seeds = np.repeat([each.n_seeds for each in self._rounds], sizes)
        self._noise = scales[-1] * scales[-1] / n_seeds
        rounds = np.repeat(range(len(sizes)), sizes)
        shared = ROUND_VARIANCE * (rounds[:, None] == rounds)
        covariance = self._covariance(self.points, self.points) + shared + np.diag(self._noise)
        self._factor = algebra.cholesky(covariance, JITTER)
        gains = np.concatenate([each.gains for each in self._rounds])
        self._whitened = algebra.solve(self._factor, gains[:, None])
        # Reversing the rows and columns turns the second solve into one like the first.
        self._weights = algebra.solve(self._factor.T[::-1, ::-1], self._whitened[::-1])[::-1]
        squares = algebra.inner(self._whitened, self._whitened).item()
        self._variance = max(squares / (len(gains) - len(sizes)), JITTER)

    def _slopes(self) -> Matrix:
        """Return how the log posterior rises with an octave of each length, and of the noise.

        The likelihood's part is ½ tr((ααᵀ/variance − K⁻¹) dK), where α is the weights.
        """
        inverse = algebra.solve(self._factor, np.eye(len(self._factor)))
        surprise = self._weights * self._weights.T / self._variance - algebra.inner(
            inverse, inverse
        )
        scaled = (self.points / self._lengths).T
        pull = surprise * algebra.matern(scaled.T, scaled.T, slope=True)
        lengths = _total(scaled * (scaled * _total(pull)[:, None] - algebra.inner(pull, scaled)))
        noise = math.fsum(np.diag(surprise) * self._noise)
        prior = self._octaves / (PRIOR_OCTAVES * PRIOR_OCTAVES)
        return LN_2 * np.hstack([lengths, noise], dtype=np.float64) - prior

    def _covariance(self, left: Matrix, right: Matrix) -> Matrix:
        return algebra.matern(left / self._lengths, right / self._lengths)


def _total(matrix: Matrix) -> Matrix:
    """Return the sum of each column."""
    return algebra.inner(np.ones((len(matrix), 1)), matrix).ravel()


def _root_mean_square(values: Matrix) -> float:
    unit = float(np.abs(values).max()) or 1.0  # keeps the squares within range
    return unit * math.sqrt(fmean(np.square(values / unit)))
