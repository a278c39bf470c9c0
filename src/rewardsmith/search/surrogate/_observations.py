"""Results as a Gaussian process needs them: in one unit, with no outlier and no gap."""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from statistics import fmean, median, median_high
from typing import NamedTuple

import numpy as np

from rewardsmith.kernels import core

from ._arrays import Matrix, root_mean_square

MAX_POINTS = 320  # fitting takes their cube, so the oldest are forgotten
MAX_SPREADS = 1000
LEAST_SPREAD = 0.05  # of a seed, as a share of the usual variance
CLEAR_SEED_EFFECT = 4  # times the typical difference on one seed
WORST = -3.0  # of a compressed result
FAILURE_STEP = 0.25  # below the worst


class Data(NamedTuple):
    """A column of ``points``, and an entry of the rest, for each observation.

    Attributes:
        gains: In a ``unit`` of the objective, which makes their spread about 1.
        n_seeds: The effective number that each is the mean of.
        seeds: Labels. Observations with the same one share the luck of their seeds.
        sources: Labels. Only differences within a source count.
    """

    points: Matrix
    gains: Matrix
    n_seeds: Matrix
    seeds: Sequence[Hashable]
    sources: Sequence[Hashable]
    unit: float


class _Single(NamedTuple):
    point: Matrix
    value: float | None
    seed: Hashable
    source: Hashable


class Observations:
    """Single trainings, and rounds in which many candidates shared their seeds. More is better."""

    def __init__(self, *, compresses: bool = True) -> None:
        self._compresses = compresses  # a report does not, since it draws in the objective's units
        self._singles: deque[_Single] = deque(maxlen=MAX_POINTS)
        self._rounds: deque[tuple[Matrix, Matrix, float]] = deque()  # points, gains, seeds
        self._spreads: deque[float] = deque(maxlen=MAX_SPREADS)

    def __bool__(self) -> bool:
        return bool(self._singles or self._rounds)

    def add(self, point: Matrix, value: float | None, seed: int, source: Hashable = None) -> None:
        """Take a training, whose value is None if it failed."""
        self._singles.append(_Single(point, value, (source, seed), source))

    def add_round(self, points: Matrix, values: Matrix) -> None:
        """Take a round's values, as [seed, candidate].

        Each seed is measured in its own spread. One on which all candidates do alike, say because
        nothing is ever learned there, tells little about them and counts for little.
        """
        centred = [row - fmean(row) for row in values]
        spreads = list(map(root_mean_square, centred))
        self._spreads += spreads
        usual = root_mean_square(np.array(self._spreads)) or 1.0
        gains, weight = np.zeros(values.shape[1]), 1e-3
        for row, spread in zip(centred, spreads, strict=True):
            share = spread / usual
            gains += min(share, 1) * row / usual / math.sqrt(share * share + LEAST_SPREAD)
            weight += min(share, 1)
        self._rounds.append((points, gains / weight, weight))
        while len(self._singles) + sum(len(each[1]) for each in self._rounds) > MAX_POINTS:
            (self._singles or self._rounds).popleft()

    def data(self) -> Data:
        gains, unit = self._single_gains()
        parts = [(x.point, [gain], 1.0) for x, gain in zip(self._singles, gains, strict=True)]
        points, all_gains, weights = zip(*parts, *self._rounds, strict=True)
        rounds = [("round", at) for at, (_, own, _) in enumerate(self._rounds) for _ in own]
        return Data(
            np.hstack(points),
            np.concatenate(all_gains),
            np.repeat(weights, list(map(len, all_gains))),
            [each.seed for each in self._singles] + rounds,
            [each.source for each in self._singles] + rounds,
            root_mean_square(np.array(self._spreads)) or unit,
        )

    def _usual_values(self) -> tuple[dict[Hashable, float], float]:
        """Return the usual value on each seed and on all, which differ only if seeds clearly do."""
        by_seed: dict[Hashable, list[float]] = {}
        for each in self._singles:
            if each.value is not None:
                by_seed.setdefault(each.seed, []).append(each.value)
        centre = median_high([x for own in by_seed.values() for x in own] or [0.0])
        offsets = {seed: median_high(own) - centre for seed, own in by_seed.items()}
        within = [x - centre - offsets[seed] for seed, own in by_seed.items() for x in own]
        differ = any(within) and _typical([*offsets.values()]) > CLEAR_SEED_EFFECT * _typical(
            within
        )
        return {seed: centre + differ * offset for seed, offset in offsets.items()}, centre

    def _single_gains(self) -> tuple[list[float], float]:
        """A collapse says only that a place is bad, so results below the usual are compressed."""
        usual, centre = self._usual_values()
        scale = 3 * _typical(
            [x.value - usual[x.seed] for x in self._singles if x.value is not None]
        )

        def within_seed(each: _Single) -> float:
            gap = math.inf if each.value is None else (each.value - usual[each.seed]) / scale
            if gap >= 0 or not self._compresses:
                return gap
            return max(-core.exact_log(min(1 - gap, 1e9)), WORST)

        within = np.array(list(map(within_seed, self._singles)))
        within[np.isinf(within)] = within.min(initial=-2 * FAILURE_STEP) - FAILURE_STEP
        offsets = [(usual.get(each.seed, centre) - centre) / scale for each in self._singles]
        gains = within + np.clip(offsets, -1e3, 1e3)
        if not len(gains):
            return [], 1.0
        spread = root_mean_square(within - fmean(within)) or 1.0
        return ((gains - fmean(gains)) / spread).tolist(), scale * spread


def _typical(differences: Sequence[float]) -> float:
    """Return the median size of those that are not zero."""
    return median([abs(each) for each in differences if each] or [1.0])
