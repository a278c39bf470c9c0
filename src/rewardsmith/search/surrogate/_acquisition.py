"""Which rewards to try next, and which to answer with, by draws from the surrogate."""

import math
from collections.abc import Hashable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from rewardsmith.kernels import core
from rewardsmith.tasks import BaseTask, TrialResult

from ._arrays import Matrix, Random, column_means, each_of, root_mean_square
from ._observations import Observations
from ._process import N_STEPS, Surrogate
from ._space import Space
from ._terms import Policies
from ._warm_start import EarlierTraining

ACQUISITION_KEY, OPENING_KEY = 0x601DE, 0x09E4
NEAREST_OPENING = 0.4
N_INCUMBENTS = 4
N_CHOICES = 160
N_FAR_CHOICES = 20  # of those, from anywhere in the ranges
N_CLIMBS, N_LOCAL_SAMPLES = 2, 60
N_DRAWS = 192
LONGEST_STEP = 1.2
EXPLORING, ANSWERING = 0.85, 0.7  # how much of the surrogate's doubt each takes
RICH_EXPLORING = 1.4  # a smooth model underrates cliffs and ridges, which many trainings can find
SUPPORT = 0.25  # standard errors by which an answer must be expected to beat the baseline
# The share of the gain that may go for an answer of one edit; for n edits, 1 / n of it.
SPARE_GAIN = 0.3
LEAST_SPARE_GAIN = 0.04
CAUTION = 0.5  # standard errors that are added to an expected loss
CLEAR_LOSS = 2.5  # standard errors, past which no more than the least may go
EDIT_COST = 0.05  # in the surrogate's units, so that of two equal points the simpler is tried
PUT_BACK = 0.6  # in a third of the choices, about this share of the rewards is left as it is


class Estimate(NamedTuple):
    """A difference in the objective, and its standard error."""

    mean: float
    error: float


class Acquisition:
    """Holds a surrogate of the objective, and one of each guard.

    Args:
        n_test_seeds: The more there are, the smaller the worsening of a guard that they will show.
        is_rich: Whether the search has hundreds of trainings, in races.
    """

    def __init__(
        self, task: BaseTask, space: Space, seed: int, n_test_seeds: int, *, is_rich: bool = False
    ) -> None:
        self.space = space
        self._task = task
        self._random = random = Random(seed, ACQUISITION_KEY)
        self._n_test_seeds = max(n_test_seeds, 1)
        self._policies = Policies(len(task.rewards), task.sign)
        self._exploring = RICH_EXPLORING if is_rich else EXPLORING
        self._objective = Surrogate(space, random, is_rich=is_rich)
        self._guards = [
            Surrogate(space, random, is_rich=is_rich, expects_a_bowl=False) for _ in task.guards
        ]
        self._observations = [Observations() for _ in range(1 + len(task.guards))]
        self._incumbents = space.origin  # good points, the best first

    @property
    def has_observations(self) -> bool:
        return bool(self._observations[0])

    def observe(
        self, point: Matrix, result: TrialResult, seed: int, source: Hashable = None
    ) -> None:
        self._policies.add(result)
        for observations, value in zip(self._observations, self._values(result), strict=True):
            observations.add(point, value, seed, source)

    def learn_from(self, earlier: Sequence[EarlierTraining]) -> None:
        for each in earlier:
            if (point := self.space.point_of(each.values)) is not None:
                self.observe(point, each.result, each.seed, source=each.run)

    def observe_round(
        self, points: Sequence[Matrix], results: Sequence[Sequence[TrialResult]]
    ) -> None:
        """Take each point's results, on the same seeds."""
        for own in results:
            self._policies.add(own[0])
        values = np.array([list(map(self._values, own)) for own in results], dtype=np.float64).T
        for observations, table in zip(self._observations, values, strict=True):
            worst = np.nanmin(table, initial=np.inf)
            observations.add_round(
                np.hstack(points), np.nan_to_num(table, nan=worst if worst < np.inf else 0)
            )

    def fit(self, *, thoroughly: bool = False) -> None:
        n_steps = N_STEPS * (4 if thoroughly else 1)
        terms = self._policies.geometry()
        self._objective.fit(self._observations[0].data(), terms, n_steps)
        for guard, observations in zip(self._guards, self._observations[1:], strict=True):
            guard.fit(observations.data(), None, n_steps)
        known = self.space.within_ranges(self._objective.points)
        self._incumbents = self._best(known, N_INCUMBENTS)

    def choose(self, count: int) -> Matrix:
        """Return points that together have about the highest expected improvement."""
        far = self.space.within_ranges(
            2 * self._random.shares(len(self.space.origin), N_FAR_CHOICES) - 1
        )
        near = self._around(
            self._climbed(self._incumbents), max(N_CHOICES - N_FAR_CHOICES, 2 * count)
        )
        sparse = near[:, ::3]
        shares = self._random.shares(*sparse.shape)
        sparse *= shares > 2 * PUT_BACK * self._random.shares(1, sparse.shape[1])
        choices = np.hstack([self._incumbents, near, far])
        n_edits = len(choices) * column_means(choices != 0)
        draws = self._draws(choices, self._exploring) - EDIT_COST * n_edits
        best = draws[:, : self._incumbents.shape[1]].max(axis=1, keepdims=True)
        chosen: list[int] = []
        for _ in range(count):
            improvements = column_means(np.maximum(draws - best, 0))
            improvements[chosen] = -1
            chosen.append(int(improvements.argmax()))
            best = np.maximum(best, draws[:, chosen[-1:]])
        return choices[:, chosen]

    def peak(self) -> Matrix:
        """Return the point with the highest expected gain."""
        return self._climbed(self._incumbents)[:, :1]

    def answer(self, *, constants_only: bool = False, caution: float = CAUTION) -> Matrix:
        """Return the best point, less each change that the evidence does not need."""
        mask = self.space.origin + 1
        mask[self.space.n_levels :] = not constants_only
        best = self._likeliest(self._incumbents, mask)
        whole = self.lead(best, self.space.origin)
        if whole.mean <= SUPPORT * whole.error:
            return self.space.origin
        path = self._putting_back(best)
        draws = self._draws(np.hstack([best, *path])) * self._objective.unit
        for point, losses in zip(path, (draws[:, :1] - draws[:, 1:]).T, strict=True):
            loss, kept = _estimate(losses), self._changed(point)
            spare = SPARE_GAIN / len(kept) if loss.mean < CLEAR_LOSS * loss.error else 0
            if loss.mean + caution * loss.error <= max(spare, LEAST_SPARE_GAIN) * whole.mean:
                return self._likeliest(point, mask * (point != 0))
        return best

    def _likeliest(self, starts: Matrix, mask: Matrix) -> Matrix:
        """Return the mean of the points that may be best, along the coordinates of a mask.

        Where the trainings cannot tell, that stays near the middle and not at a lucky edge.
        """
        starts = self._climbed(starts * mask, mask)
        choices = np.hstack([starts, self._around(starts, N_CHOICES) * mask])
        winners = self._draws(choices, ANSWERING).argmax(axis=1)
        return column_means(choices.T[winners])[:, None]

    def _putting_back(self, point: Matrix) -> list[Matrix]:
        """Put a point's rewards back, the least useful first, and return the steps in reverse."""
        path: list[Matrix] = []
        while len(changed := self._changed(point)) > 1:
            without = point.repeat(len(changed), axis=1)
            for at, rows in enumerate(changed):
                without[rows, at] = 0
            point = point.copy()
            for at in np.argsort(-self._means(without), kind="stable")[: 1 + len(changed) // 16]:
                point[changed[at]] = 0
            path.insert(0, point)
        return path

    def _changed(self, point: Matrix) -> list[list[int]]:
        return [rows for rows in self.space.coordinates if point[rows].any()]

    def lead(self, point: Matrix, other: Matrix) -> Estimate:
        """Return how much better one point is than another."""
        draws = self._objective.sample(np.hstack([point, other]), N_DRAWS) * self._objective.unit
        return _estimate(draws[:, 0] - draws[:, 1])

    def _values(self, result: TrialResult) -> list[float | None]:
        """Return a training's objective and guards, with more as better."""
        own = [result.objective, *map(result.guards.get, self._task.guards)]
        signs = [self._task.sign, *self._task.guard_signs.values()]
        return [x if x is None else sign * x for x, sign in zip(own, signs, strict=True)]

    def _draws(self, points: Matrix, boldness: float = 1.0) -> Matrix:
        """Return gains as they might be. Where a guard is worse, they are below the baseline's."""
        points = np.hstack([self.space.origin, points])
        gains = self._objective.sample(points, N_DRAWS, boldness)
        for guard in self._guards:
            gains = self._guarded(gains, guard.sample(points, N_DRAWS, boldness), guard)
        return gains[:, 1:]

    def _means(self, points: Matrix) -> Matrix:
        points = np.hstack([self.space.origin, points])
        gains = self._objective.mean(points)[None]
        for guard in self._guards:
            gains = self._guarded(gains, guard.mean(points)[None], guard)
        return gains[0, 1:]

    def _guarded(self, gains: Matrix, values: Matrix, guard: Surrogate) -> Matrix:
        """The first column of both is the baseline's."""
        excess = values[:, :1] - values - guard.noise / math.sqrt(self._n_test_seeds)
        return np.where(excess > 0, np.minimum(gains, gains[:, :1]) - excess, gains)

    def _best(self, points: Matrix, count: int) -> Matrix:
        return points[:, np.argsort(-self._means(points), kind="stable")[:count]]

    def _climbed(self, starts: Matrix, mask: Matrix | float = 1.0) -> Matrix:
        """Return points that have climbed the surrogate's mean, and then their starts."""
        peaks = starts
        for _ in range(N_CLIMBS):
            nearby = np.hstack([peaks, self._around(peaks, N_LOCAL_SAMPLES) * mask])
            peaks = self._best(nearby, starts.shape[1])
        return np.hstack([peaks, starts])

    def _around(self, starts: Matrix, count: int) -> Matrix:
        """Step from each start in turn, along few or many coordinates. More data, finer steps."""
        n_rows = len(starts)
        octaves = 2.3 + len(self._objective.points.T).bit_length() / 2 - 2.5
        sizes = LONGEST_STEP * each_of(core.exact_exp2, -octaves * self._random.shares(1, count))
        rates = np.resize([2 / n_rows, 0.35, 0.8], count)
        steps = (
            sizes
            * (self._random.shares(n_rows, count) < rates)
            * self._random.normals(n_rows, count)
        )
        return self.space.within_ranges(starts[:, np.arange(count) % starts.shape[1]] + steps)


def opening_points(space: Space, seed: int) -> Iterator[Matrix]:
    """Yield constants in mirrored pairs that move every reward far at once.

    The first pair trades all bonuses against all penalties.
    """
    random, signs = Random(seed, OPENING_KEY), space.directions[:, 1:]
    while True:
        shares = random.shares(space.n_levels, 2)
        point = space.origin
        signs = np.where(signs, signs, np.where(shares[:, 1:] < 0.5, -1, 1))
        point[: space.n_levels] = signs * (NEAREST_OPENING + (1 - NEAREST_OPENING) * shares[:, :1])
        yield from (space.within_ranges(each) for each in (point, -point))
        signs = np.zeros_like(signs)


def _estimate(draws: Matrix) -> Estimate:
    mean = fmean(draws.tolist())
    return Estimate(mean, root_mean_square(draws - mean))
