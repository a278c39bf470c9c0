"""The search's model and its algebra, against LAPACK and the textbook's formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs
from rewardsmith.search._features import Courses
from rewardsmith.search._surrogate import Model, algebra

import rewardsmith as rs
from rewardsmith.search import _surrogate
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


def fitted(gain, noise, n_rounds=4):
    random, model = np.random.default_rng(1), Model([0.8, 0.8])
    for _ in range(n_rounds):
        points = random.uniform(-1, 1, (2, 20))
        ease = 100 * random.normal(size=(3, 1))
        model.observe(points, gain(*points) + ease + noise * random.normal(size=(3, 20)))
        model.fit()
    return model


def test_it_finds_a_peak_under_noise_and_learns_which_coordinate_matters():
    model = fitted(lambda x, y: -((x - 0.4) ** 2), noise=0.2)
    line = np.array([np.linspace(-1, 1, 41), np.zeros(41)])
    assert line[0, model.mean(line).argmax()] == pytest.approx(0.4, abs=0.15)
    assert model._lengths[1] > 2 * model._lengths[0]


def test_its_draws_have_the_textbooks_mean_and_covariance():
    model = fitted(lambda x, y: x * y, noise=0.5)
    new = np.random.default_rng(2).uniform(-1, 1, (2, 5))
    old, scaled = model.points / model._lengths, new / model._lengths
    same_round = np.kron(np.eye(4), np.ones((20, 20)))
    joint = matern(old, old) + _surrogate.ROUND_VARIANCE * same_round + np.diag(model._noise)
    reach = np.linalg.solve(joint, matern(old, scaled)).T
    mean = reach @ np.concatenate([each.gains for each in model._rounds])
    covariance = model._variance * (matern(scaled, scaled) - reach @ matern(old, scaled))
    assert model.mean(new) == pytest.approx(mean, abs=1e-5)
    spread = model.sample(new, np.eye(5)) - mean
    assert spread.T @ spread == pytest.approx(covariance, abs=1e-4)


def test_its_slopes_are_those_of_the_log_posterior():
    model = fitted(lambda x, y: x * y, noise=0.5)

    def log_posterior(octaves):
        model._octaves = octaves
        model._factorise()
        fit = -(80 - 4) / 2 * np.log(model._variance) - np.log(np.diag(model._factor)).sum()
        return fit - (octaves**2).sum() / 2 / _surrogate.PRIOR_OCTAVES**2

    slopes, here = model._slopes(), model._octaves.copy()
    rises = [(log_posterior(here + x) - log_posterior(here - x)) / 0.02 for x in np.eye(3) / 100]
    assert slopes == pytest.approx(rises, abs=0.01)


@pytest.mark.parametrize("size", [0, 1e-200, 1e200])
def test_margins_of_any_size_leave_it_finite(size):
    model = fitted(lambda x, y: size * x, noise=0, n_rounds=1)
    assert np.isfinite(model.sample(model.points, np.ones((20, 1)))).all()


@given(st.lists(st.floats(-1, 1), min_size=6, max_size=6))
def test_an_aimed_controller_takes_its_course(coordinates):
    def train(trial):
        for _ in range(trial.generations):
            trial.report(1.0, success=0.5)

    rewards = {"plain": 2, "fixed": 0, "new": rs.Reward(0, -1, 1), "top": rs.Reward(1, 0, 1)}
    task = rs.Task(train, rewards=rewards, generations=7, period=2)
    courses, before = Courses(task), controller_for(task, weights=[(5, 0, 0.8), (0, 2, 1.0)])
    point = courses.within_ranges(np.array(coordinates)[:, None])
    pull = courses.pull(before.genome, train_on_seeds(task, before, [0]))
    after = structs.replace(before, genome=courses.aim(before.genome, point[:, 0], pull))
    trainings = train_on_seeds(task, after, [0])
    assert courses.measure(after.genome, trainings) == pytest.approx(point, abs=0.01)
    opening = trainings[0].rewards[0][1]
    assert opening[0] == pytest.approx(2 * 4 ** (point[0, 0] - point[3, 0]), rel=1e-4)
