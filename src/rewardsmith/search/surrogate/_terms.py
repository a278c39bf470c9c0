"""What the logged terms say about rewards that have not been tried.

Each generation of each training is a policy, with term totals φ and a score. Two sets of weights w
are alike if they rank those policies alike (after Gleave et al., 2021), and promising if w·φ ranks
them as the score does.
"""

import math
from collections import deque

import numpy as np

from rewardsmith.tasks import TrialResult

from ._arrays import Matrix, algebra, column_means, root_mean_square

MAX_POLICIES = 2000
POLICIES_A_TRAINING = 24
MIN_POLICIES = 6
JITTER = 1e-9


class Policies:
    """The latest policies, as rows of a score and then the totals, which are NaN if not logged."""

    def __init__(self, n_rewards: int, sign: int) -> None:
        self._rows: deque[list[float]] = deque(maxlen=MAX_POLICIES)
        self._n_rewards = n_rewards
        self._sign = sign

    def add(self, result: TrialResult) -> None:
        scored = [
            (x, totals) for at, totals in result.terms if (x := result.scores[at]) is not None
        ]
        for score, totals in scored[:: -(-len(scored) // POLICIES_A_TRAINING) or 1]:
            row = [self._sign * score, *(math.nan if x is None else x for x in totals)]
            self._rows.append(row + [math.nan] * (1 + self._n_rewards - len(row)))

    def geometry(self) -> TermGeometry | None:
        """Return what they say, unless they are too few or all alike."""
        if len(self._rows) < MIN_POLICIES:
            return None
        rows = np.array(self._rows)
        geometry = TermGeometry(rows)
        return geometry if geometry.is_informative else None


class TermGeometry:
    def __init__(self, policies: Matrix) -> None:
        better = np.argsort(-policies[:, 0], kind="stable")[: (len(policies) + 1) // 2]
        self._all, self._better = _root(policies), _root(policies[better])
        self.is_informative = bool(self._all[0][1:].any())

    def place(self, weights: Matrix) -> tuple[Matrix, Matrix]:
        """Take [reward, point], and return each point's place and its promise.

        The place is u = C^½w / ‖C^½w‖ for the covariance C of φ, so idle terms and the overall size
        drop out. The promise is the correlation of w·φ with the score: over all the policies, and
        over the better half.
        """
        places, better = (_on_sphere(*each, weights) for each in (self._all, self._better))
        return places, np.array([places[0], better[0]])


def _root(policies: Matrix) -> tuple[Matrix, Matrix]:
    """Return the deviations of score and terms, and the Cholesky factor of their correlations.

    The score comes first, so the factor's first row holds each term's correlation with it.
    """
    known = ~np.isnan(policies)
    unit = np.abs(np.nan_to_num(policies)).max(axis=0) + 1e-300
    scaled = np.nan_to_num(policies) / unit
    means = column_means(scaled) / np.maximum(column_means(known * 1.0), JITTER)
    centred = known * (scaled - means)
    deviations = np.sqrt(column_means(centred * centred))
    deviations[deviations < JITTER] = 0
    standard = centred / np.where(deviations, deviations, np.inf) / math.sqrt(len(policies))
    correlations = algebra.inner(standard, standard) + JITTER * np.eye(len(deviations))
    return deviations * unit, algebra.cholesky(correlations, JITTER)


def _on_sphere(deviations: Matrix, factor: Matrix, weights: Matrix) -> Matrix:
    sized = weights * (deviations[1:, None] / (root_mean_square(deviations[1:]) or 1.0))
    sized /= np.abs(sized).max(axis=0) + 1e-300
    rotated = algebra.inner(factor[:, 1:].T, sized)
    return rotated / (np.sqrt(len(rotated) * column_means(rotated * rotated)) + 1e-300)
