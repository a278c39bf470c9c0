"""The surrogate and its algebra, against LAPACK and the textbook's formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

import rewardsmith as rs
from rewardsmith.search._courses import Courses
from rewardsmith.search.surrogate import Space, _process
from rewardsmith.search.surrogate._arrays import Random, algebra
from rewardsmith.search.surrogate._observations import Observations
from rewardsmith.search.surrogate._terms import TermGeometry
from tests.controllers import controller_for
from tests.trainings import train_on_seeds

SIZES = st.integers(1, 13)


def matern(left, right):
    r = np.sqrt(5 * ((left[:, :, None] - right[:, None]) ** 2).sum(axis=0))
    return (1 + r + r * r / 3) * np.exp(-r)


@given(SIZES, SIZES, st.integers(0, 1000))
def test_the_algebra_agrees_with_numpys(n, m, seed):
    left, right = np.split(np.random.default_rng(seed).normal(size=(n, n + m)), [n], axis=1)
    square = left.T @ left + np.eye(n)
    upper = algebra.cholesky(square, 1e-9)
    assert algebra.inner(left, right) == pytest.approx(left.T @ right)
    assert upper == pytest.approx(np.linalg.cholesky(square).T)
    assert algebra.solve(upper, right) == pytest.approx(np.linalg.solve(upper.T, right))
    assert algebra.matern(left, right) == pytest.approx(matern(left, right), abs=1e-6)


@pytest.mark.parametrize("function", [algebra.inner, algebra.solve, algebra.matern])
def test_matrices_that_do_not_fit_are_refused(function):
    with pytest.raises(ValueError, match="does not fit"):
        function(np.eye(3), np.ones((2, 3)))


def fitted(gain, noise, count=60):
    random, observations = np.random.default_rng(1), Observations()
    for at, point in enumerate(random.uniform(-1, 1, (count, 2, 1))):
        observations.add(point, gain(*point.ravel()) + noise * random.normal(), seed=at)
    model = _process.Surrogate(Space({"x": rs.Reward(1), "y": rs.Reward(1)}), Random(1, 1))
    model.fit(data := observations.data(), n_steps=64)
    return model, data


def test_it_finds_a_peak_under_noise_and_learns_which_coordinate_matters():
    model, _ = fitted(lambda x, y: -((x - 0.4) ** 2), noise=0.1)
    line = np.array([np.linspace(-1, 1, 41), np.zeros(41)])
    along, across = model.mean(line), model.mean(line[::-1])
    assert line[0, along.argmax()] == pytest.approx(0.4, abs=0.2)
    assert np.ptp(along) > 4 * np.ptp(across)


def test_its_draws_have_the_textbooks_mean_and_variance():
    model, data = fitted(lambda x, y: x * y, noise=0.5)
    new = np.random.default_rng(2).uniform(-1, 1, (2, 5))
    points, count = np.hstack([data.points, new]), len(data.gains)
    features = np.vstack([points, *[points.sum(axis=0) / 2**0.5] * 2])
    prior = -_process.BOWL * (points**2).mean(axis=0)
    means, variances = [], []
    for kernel, _, _ in model._fitted:
        cells = kernel.plain * matern(features * kernel.scales, features * kernel.scales)
        known = cells[:count, :count] + _process.SOURCE_VARIANCE
        known += (kernel.noise + kernel.seed) * np.eye(count)
        reach = np.linalg.solve(known, cells[:count, count:]).T
        means.append(prior[count:] + reach @ (data.gains - prior[:count]))
        variances.append(np.diag(cells[count:, count:] - reach @ cells[:count, count:]))
    assert model.mean(new) == pytest.approx(np.mean(means, axis=0), abs=1e-3)
    mixed = np.mean(variances, axis=0) + np.var(means, axis=0)
    assert model.sample(new, 40_000).var(axis=0) == pytest.approx(mixed, rel=0.06)


@pytest.mark.parametrize("size", [0, 1e-200, 1e200])
def test_scores_of_any_size_leave_it_finite(size):
    model, _ = fitted(lambda x, y: size * x, noise=0, count=12)
    assert np.isfinite(model.sample(model.points, 8)).all()


def test_weights_lie_as_far_apart_as_their_returns_are_uncorrelated():
    random = np.random.default_rng(3)
    totals = random.normal(size=(200, 4)) @ random.normal(size=(4, 4)) * [1, 1e4, 1e-3, 0]
    scores = totals[:, 0] + random.normal(size=200)
    weights = random.normal(size=(4, 6)) * [[1], [1e-4], [1e3], [5]]
    places, promises = TermGeometry(np.column_stack([scores, totals])).place(weights)
    correlations = np.corrcoef(np.column_stack([scores, totals @ weights]).T)
    assert places.T @ places == pytest.approx(correlations[1:, 1:], abs=1e-5)
    assert promises[0] == pytest.approx(correlations[0, 1:], abs=1e-5)


@given(st.lists(st.floats(-1, 1), min_size=6, max_size=6))
def test_an_aimed_controller_takes_its_course(coordinates):
    def train(trial):
        for _ in range(trial.generations):
            trial.report(1.0, success=0.5)

    rewards = {"plain": 2, "fixed": 0, "new": rs.Reward(0, -1, 1), "top": rs.Reward(1, 0, 1)}
    task = rs.Task(train, rewards=rewards, generations=7, period=2)
    courses, before = Courses(task), controller_for(task, weights=[(5, 0, 0.8), (0, 2, 1.0)])
    point = courses.within_ranges(np.array(coordinates)[:, None])
    residual = courses.residual(before.genome, train_on_seeds(task, before, [0]))
    after = structs.replace(before, genome=courses.aim(before.genome, point, residual))
    trainings = train_on_seeds(task, after, [0])
    assert courses.measure(after.genome, trainings) == pytest.approx(point, abs=0.01)
    opening = trainings[0].rewards[0][1]
    assert opening[0] == pytest.approx(2 * 4 ** (point[0, 0] - point[3, 0]), rel=1e-4)
