"""The suite measures what it says: `pytest bench/suite`."""

import json
from importlib import import_module

import numpy as np
import pytest

import rewardsmith as rs

from . import FIRST_FRESH_SEED, PROBLEMS, Problem, peers
from ._problem import BEST

each_problem = pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)


def scripted(rewards, score, n_fresh_seeds=4):
    """Return a problem of one generation, whose score is a function of the weights."""
    return Problem("made up", rewards, 1, lambda w, *_: (np.array([score(w)]), None), n_fresh_seeds)


@each_problem
def test_a_world_has_a_term_for_each_reward(problem):
    world, rng = import_module(f"bench.suite.worlds.{problem.name}"), np.random.default_rng(0)
    action = 0 if hasattr(world, "MAP") else np.zeros(3)
    assert len(world.step(world.reset(rng), action, rng)[1]) == len(problem.rewards)


@each_problem
def test_a_training_follows_its_seed(problem):
    first, other, again = (problem.train(problem.hand_tuned, seed) for seed in (1, 2, 1))
    assert first[1].shape == (len(first[0]), len(problem.rewards))
    np.testing.assert_equal(first, again)
    assert not np.array_equal(first[1], other[1])


@each_problem
def test_a_learner_learns_from_its_rewards(problem):
    rewarded, not_rewarded = (problem.objectives(x * problem.hand_tuned, range(20)) for x in (1, 0))
    assert np.nanmean(rewarded) > not_rewarded.mean() + 5


@each_problem
def test_the_stored_best_is_in_range_and_has_a_share_of_one(problem):
    weights = list(json.loads(BEST.read_text())["tasks"][problem.name]["weights"].values())
    ends = np.sort([problem.at(np.full(len(weights), t)) for t in (-1, 1)], axis=0)
    np.testing.assert_allclose(np.clip(weights, *ends), weights)
    assert problem.share(weights) == pytest.approx(1, abs=1e-3)
    assert problem.share(problem.hand_tuned) == 0


@pytest.mark.parametrize("name", ["keys", "box"])
def test_terms_are_of_the_episodes_that_were_scored(name):
    scores, terms = PROBLEMS[name].train(PROBLEMS[name].hand_tuned, 0)
    np.testing.assert_allclose(scores, 100 * terms[:, 0])


def test_huge_rewards_make_a_policy_gradient_diverge():
    assert np.isnan(PROBLEMS["reacher"].objective(1000 * PROBLEMS["reacher"].hand_tuned, 0))


def test_a_failure_counts_as_the_worst_of_either_side():
    scores = iter([9.0, np.nan, 1.0, 3.0, 4.0, np.nan])  # the answer's, then the baseline's
    problem = scripted({"a": 1.0}, lambda _: next(scores))
    assert problem.gains([2.0], range(FIRST_FRESH_SEED, FIRST_FRESH_SEED + 3)).tolist() == [
        6,
        -3,
        0,
    ]


@pytest.mark.parametrize("n_seeds", [1, 3])
def test_a_peer_starts_at_the_baseline_and_keeps_to_its_ranges_and_budget(n_seeds):
    tried = []

    def score(weights):
        tried.append(weights.tolist())
        return np.nan if weights[0] < -6 else -weights[0]

    problem = scripted({"a": -2.0, "b": rs.Reward(0.0, -1.0, 0.0)}, score)
    for budget, answer in zip(
        peers.BUDGETS, peers.answers(problem, "TPE", n_seeds, 0), strict=True
    ):
        assert len(tried) == budget - budget % n_seeds
        assert answer[0] == min(a for a, _ in tried if a >= -6)
    assert tried[0] == [-2, 0]
    assert all(-8 <= a <= -0.5 and -1 <= b <= 0 for a, b in tried)
