"""A Gaussian process: what all trainings so far say about the gain at any point.

Its kernel is the sum of a Matérn 5/2 over the rewards, with a length for each, and, if terms are
logged, one over the places that they give. Few trainings cannot settle so many lengths, so short
Markov chains sample them, and predictions are averaged over the chains. The prior on lengths is
wide, since few of many rewards matter (Eriksson and Jankowiak, 2021).
"""

import math
from collections.abc import Hashable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rewardsmith.kernels import core

from ._arrays import Matrix, Random, algebra, column_means, each_of, root_mean_square
from ._observations import Data
from ._space import Space
from ._terms import TermGeometry

JITTER = 1e-6
LN_2 = 0.6931471805599453
SOURCE_VARIANCE = 400.0  # so wide that only differences within a source count
BOWL = 0.4  # expected loss at a corner of the ranges: hand-tuned values are seldom the worst
SLOPE, SLOPE_DEVIATION = 0.25, 0.75  # of the gain against each of the terms' promises
BLOCK = 64  # observations whose evidence is taken together; larger sets are cut, to save the cube
N_STEPS = 16  # of each chain, in each fit
CHANGED_SHARE = 0.35  # of the hyperparameters, in a step

# Log-normal priors: the median, and the deviation in octaves.
RELEVANCE = 0.5, 2.6  # an inverse squared length, times the number of rewards
RICH_RELEVANCE = 3.0, 2.6  # hundreds of trainings can resolve narrow ridges
DIRECTION_RELEVANCE = 0.15, 2.2
VARIANCES = {
    "plain": (1.0, 1.45),
    "terms": (0.6, 1.45),
    "trend": (1.0, 1.45),  # that is linear in the terms' place
    "nearness": (1.0, 1.7),  # the inverse squared length between places
    "noise": (0.2, 1.45),
    "seed": (0.05, 2.5),
}
PLAIN_BESIDE_TERMS = 0.3
# Terms can mislead. A chain whose variance for them is so many deviations low ignores them
# altogether, so the evidence decides how much of the average is the plain model.
DISTRUST = -0.6


class _Inputs(NamedTuple):
    """Points as the kernel reads them. Without terms, ``places`` and ``promises`` have no rows."""

    features: Matrix
    places: Matrix
    promises: Matrix
    bowl: Matrix


class _Kernel(NamedTuple):
    """One value of each hyperparameter."""

    scales: Matrix
    plain: float
    terms: float
    trend: float
    nearness: float
    noise: float
    seed: float
    reads_terms: bool

    def prior_mean(self, inputs: _Inputs) -> Matrix:
        if not self.reads_terms:
            return inputs.bowl
        promised: Matrix = inputs.promises[0] + inputs.promises[1]
        return inputs.bowl + SLOPE / SLOPE_DEVIATION * promised

    def between(self, left: _Inputs, right: _Inputs) -> Matrix:
        cells = self.plain * algebra.matern(
            left.features * self.scales, right.features * self.scales
        )
        if self.reads_terms:
            near = math.sqrt(self.nearness)
            cells += self.terms * algebra.matern(left.places * near, right.places * near)
            cells += algebra.inner(self.trend * left.places, right.places)
            cells += algebra.inner(left.promises, right.promises)
        return cells


class _Block(NamedTuple):
    inputs: _Inputs
    gains: Matrix
    same_seed: Matrix
    shared: Matrix  # the covariance that sources add
    noisiness: Matrix  # a diagonal matrix

    def solved(self, kernel: _Kernel) -> tuple[Matrix, Matrix]:
        """Return the covariance's Cholesky factor, and the residuals whitened by it."""
        cells = kernel.between(self.inputs, self.inputs) + self.shared
        cells += kernel.seed * self.same_seed + (kernel.noise + JITTER) * self.noisiness
        factor = algebra.cholesky(cells, JITTER)
        return factor, algebra.solve(factor, (self.gains - kernel.prior_mean(self.inputs))[:, None])

    def log_evidence(self, kernel: _Kernel) -> float:
        factor, whitened = self.solved(kernel)
        mantissas, exponents = np.frexp(factor.diagonal())
        size = core.exact_log(math.prod(mantissas.tolist())) + LN_2 * sum(exponents.tolist())
        return -algebra.inner(whitened, whitened).item() / 2 - size


class Surrogate:
    """Call ``fit`` before any prediction. Gains are in a ``unit`` of the objective.

    Attributes:
        points: Those of the observations.
    """

    def __init__(
        self, space: Space, random: Random, *, is_rich: bool = False, expects_a_bowl: bool = True
    ) -> None:
        self._space = space
        self._random = random
        self._bowl = BOWL * expects_a_bowl
        n_rows = len(space.origin)
        relevance, octaves = RICH_RELEVANCE if is_rich else RELEVANCE
        priors = [(relevance / space.n_levels, octaves)] * n_rows
        priors += [DIRECTION_RELEVANCE] * 2 + list(VARIANCES.values())
        self._medians, self._octaves = np.transpose(priors)
        self._chains = random.normals(8, len(priors))  # in units of the priors' deviations
        self._reference = space.within_ranges(2 * random.shares(n_rows, 64) - 1)

    def fit(self, data: Data, terms: TermGeometry | None = None, n_steps: int = N_STEPS) -> None:
        self.points, self.unit, self._terms = data.points, data.unit, terms
        if terms:  # they are measured against how they vary over the ranges
            places, promises = terms.place(self._space.weights(self._reference))
            self._centres = [column_means(each.T)[:, None] for each in (places, promises)]
            spread = root_mean_square(places - self._centres[0]) * math.sqrt(2 * len(places))
            spreads = [[root_mean_square(row) + JITTER] for row in promises - self._centres[1]]
            self._spreads = spread + 1e-4, np.array(spreads)
        count = len(data.gains)
        self._known = self._block(data, slice(None))
        n_blocks = -(-count // BLOCK)
        cuts = [
            slice(at * count // n_blocks, (at + 1) * count // n_blocks) for at in range(n_blocks)
        ]
        blocks = [self._block(data, cut) for cut in cuts] if n_blocks > 1 else [self._known]
        medians = self._medians.copy()
        medians[-1] += max(_variance_between_seeds(data) - 2, 0)
        n_chains = 8 if count <= 40 else 4 if count <= 2 * BLOCK else 1
        kernels = [self._walk(chain, medians, blocks, n_steps) for chain in self._chains[:n_chains]]
        self._fitted = [(kernel, *self._known.solved(kernel)) for kernel in kernels]
        # Reversing the rows and columns turns the second solve into one like the first.
        self._weights = [algebra.solve(x.T[::-1, ::-1], y[::-1])[::-1] for _, x, y in self._fitted]

    @property
    def noise(self) -> float:
        """The deviation of one training."""
        return math.sqrt(fmean(kernel.noise for kernel, _, _ in self._fitted))

    def mean(self, points: Matrix) -> Matrix:
        """Return the expected gain at each point."""
        inputs = self._inputs(points)
        means = [
            algebra.inner(weights, kernel.between(self._known.inputs, inputs))
            + (kernel.prior_mean(inputs) - inputs.bowl)
            for (kernel, _, _), weights in zip(self._fitted, self._weights, strict=True)
        ]
        return inputs.bowl + column_means(np.vstack(means))

    def sample(self, points: Matrix, n_draws: int, boldness: float = 1.0) -> Matrix:
        """Return gains as they might be, as [draw, point], with their doubt times ``boldness``."""
        inputs, count = self._inputs(points), points.shape[1]
        normals = boldness * self._random.normals(count, -(-n_draws // (2 * len(self._fitted))))
        draws = []
        for at, (kernel, factor, whitened) in enumerate(self._fitted):
            reach = algebra.solve(factor, kernel.between(self._known.inputs, inputs))
            doubt = kernel.between(inputs, inputs) - algebra.inner(reach, reach)
            root = algebra.cholesky(doubt + JITTER * np.eye(count), JITTER)
            spread = algebra.inner(np.roll(normals, at, axis=0), root)
            mean = kernel.prior_mean(inputs) + algebra.inner(whitened, reach)
            draws += [mean + spread, mean - spread]
        return np.vstack(draws)

    def _inputs(self, points: Matrix) -> _Inputs:
        features, bowl = self._space.features(points), -self._bowl * column_means(points * points)
        if self._terms is None:
            return _Inputs(features, points[:0], points[:0], bowl)
        places, promises = self._terms.place(self._space.weights(points))
        promises = np.clip((promises - self._centres[1]) / self._spreads[1], -3, 3)
        places = (places - self._centres[0]) / self._spreads[0]
        return _Inputs(features, places, SLOPE_DEVIATION * promises, bowl)

    def _block(self, data: Data, cut: slice) -> _Block:
        inputs = self._inputs(data.points[:, cut])
        shared = SOURCE_VARIANCE * _same(data.sources[cut])
        noisiness = np.diag(1 / data.n_seeds[cut])
        return _Block(inputs, data.gains[cut], _same(data.seeds[cut]), shared, noisiness)

    def _walk(self, chain: Matrix, medians: Matrix, blocks: list[_Block], n_steps: int) -> _Kernel:
        """Move a chain on by Crank-Nicolson steps, which leave the prior as it is."""

        def weigh(state: Matrix) -> tuple[_Kernel, float]:
            values = medians * each_of(core.exact_exp2, self._octaves * state)
            scales, variances = values[: -len(VARIANCES), None], values[-len(VARIANCES) :]
            reads_terms = bool(self._terms) and state[1 - len(VARIANCES)] > DISTRUST
            variances[0] *= PLAIN_BESIDE_TERMS if reads_terms else 1
            kernel = _Kernel._make([np.sqrt(scales), *variances.tolist(), reads_terms])
            return kernel, math.fsum(block.log_evidence(kernel) for block in blocks)

        kernel, evidence = weigh(chain)
        shares = self._random.shares(n_steps, len(chain) + 2)
        sizes = (shares[:, 2:] < CHANGED_SHARE) * (0.3 + 0.7 * shares[:, :1]) / len(blocks)
        kicks, keeps = sizes * self._random.normals(*sizes.shape), np.sqrt(1 - sizes * sizes)
        for keep, kick, chance in zip(keeps, kicks, shares[:, 1].tolist(), strict=True):
            proposed, its_evidence = weigh(state := keep * chain + kick)
            if core.exact_log(chance + 1e-30) < its_evidence - evidence:
                chain[:], kernel, evidence = state, proposed, its_evidence
        return kernel


def _same(labels: Sequence[Hashable]) -> Matrix:
    numbers: dict[Hashable, int] = {}
    numbered = np.array([numbers.setdefault(label, len(numbers)) for label in labels])
    return np.array(numbered[:, None] == numbered, dtype=np.float64)


def _variance_between_seeds(data: Data) -> float:
    by_seed: dict[Hashable, list[float]] = {}
    for seed, gain in zip(data.seeds, data.gains.tolist(), strict=True):
        by_seed.setdefault(seed, []).append(gain)
    return fmean(mean * mean for mean in map(fmean, by_seed.values()))
