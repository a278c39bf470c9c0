"""Learners with the usual mistakes are caught, and those that only resemble them are not."""

import itertools
import math
import random

import pytest

import rewardsmith as rs
from tests.synthetic import hill, luck, scoring

RANGES = {
    "plain": {"a": 1.0, "b": -0.5},
    "narrow": {"a": rs.Reward(1, 0.6, 1.5), "b": rs.Reward(-0.5, -2, 0)},
    "on a bound": {"a": rs.Reward(1, 0, 1), "b": -0.5, "zero": 0},
}


def shaped_return(trial):
    """The terms are as noisy as a real learner's, and any change of the rewards reshuffles them."""
    a, b = trial.rewards["a"], trial.rewards["b"]
    return a * (10 + trial.generation + 2 * luck(trial.seed, trial.generation, a)) + b * 4


@pytest.mark.parametrize("rewards", RANGES.values(), ids=RANGES)
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("budget", [20, 300])
def test_a_score_that_is_the_shaped_return_is_refused_early_and_within_the_ranges(
    rewards, sign, budget
):
    seen = {}

    def score(trial):
        seen[trial.name] = trial.rewards
        return sign * shaped_return(trial)

    task = scoring(score, rewards=rewards, generations=10, direction="max" if sign > 0 else "min")
    with pytest.raises(ValueError, match="score is the shaped return"):
        rs.evolve(task, budget=budget)
    assert len(seen) <= 13
    for name, reward in task.rewards.items():
        low, high = sorted(map(reward.at, (-1, 1)))
        assert all(low <= each[name] <= high for each in seen.values())


def test_compare_recommends_no_gain_in_the_shaped_return_unless_the_check_is_off():
    task = scoring(shaped_return, rewards=RANGES["plain"])
    with pytest.raises(ValueError, match="check_score=False"):
        rs.compare(task, {"a": 2}, seeds=8)
    unchecked = scoring(shaped_return, rewards=RANGES["plain"], check_score=False)
    assert rs.compare(unchecked, {"a": 2}, seeds=8).recommended


@pytest.mark.parametrize("search", ["neat", "constants"])
@pytest.mark.parametrize(
    "score",
    [
        lambda trial: 10 * trial.rewards["a"] + luck(trial.seed, trial.generation) / 3,
        lambda trial: min(trial.rewards["a"], 3) * (10 + luck(trial.seed)) + 20,
    ],
    ids=["proportional", "saturating"],
)
def test_a_true_gain_from_larger_rewards_is_not_refused_and_stays_in_budget(score, search):
    result = rs.evolve(scoring(score), budget=60, search=search)
    assert result.verdict.recommended
    assert result.trainings <= 60


def test_a_pinned_seed_is_refused_by_the_pilot_or_else_named_by_the_verdict():
    def pinned(trial):
        return luck(42, trial.generation, trial.rewards["a"])

    with pytest.raises(ValueError, match="same scores on different seeds"):
        rs.evolve(scoring(pinned, generations=12), budget=300)
    for generations, a in itertools.product((1, 4), (1.5, 2, 3)):
        verdict = rs.compare(scoring(pinned, generations=generations), {"a": a}, seeds=40)
        assert (verdict.outcome, verdict.seeds_mattered) == ("inconclusive", False)
        assert "Seed all of its randomness" in verdict.advice


@pytest.mark.parametrize("success", [lambda _: 1.0, lambda trial: float(luck(trial.seed) > 0)])
@pytest.mark.parametrize("floor", [0.0, -200.0])
def test_a_baseline_on_a_floor_is_no_pinned_seed(floor, success):
    task = scoring(lambda trial: floor + (trial.rewards["a"] > 1.5) * success(trial))
    assert rs.evolve(task, budget=200).verdict.outcome == "better"


def reads_once(what):
    def train(trial):
        held = getattr(trial, what)
        for _ in range(trial.generations):
            a = (held if what == "rewards" else trial.rewards)["a"]
            trial.report(0.05 * luck(trial.seed, trial.generation) - math.log2(a / 2) ** 2)

    return rs.Task(train, rewards={"a": 1.0}, settings={"rate": 0.5}, generations=20)


@pytest.mark.parametrize("what", ["rewards", "settings"])
@pytest.mark.heavy
def test_a_learner_that_reads_once_gets_constants_and_cannot_be_given_a_table(what, tmp_path):
    task = reads_once(what)
    result = rs.evolve(task, budget=300, search="neat", out=tmp_path)
    assert (result.search, result.controller.is_constant) == ("constants", True)
    assert result.constants["a"] == pytest.approx(2, rel=0.12)
    assert "cannot follow a schedule" in result.notes[0]
    assert rs.resume(tmp_path, task=task, budget=600).controller.is_constant
    assert rs.verify(tmp_path, task=task) is None
    with pytest.raises(ValueError, match="cannot follow this schedule"):
        rs.compare(task, rs.Table({10: {"a": 2}}))


def test_scores_that_drift_with_time_are_no_gain():
    clock, noise = itertools.count(), random.Random(0)
    task = scoring(lambda _: noise.gauss(-0.05 * next(clock), 1), generations=1)
    for seeds in (12, 40):
        verdicts = [rs.compare(task, {"a": 2}, seeds=seeds, seed=each) for each in range(60)]
        assert sum(each.outcome != "inconclusive" for each in verdicts) <= 6


def test_each_side_goes_first_equally_often_in_an_order_that_the_seed_picks():
    def order(seed):
        seen = []
        task = scoring(lambda trial: seen.append(trial.rewards["a"]) or 0, generations=1)
        rs.compare(task, {"a": 2}, seeds=40, seed=seed)
        return seen[::2]

    assert order(1).count(2) == order(2).count(2) == 20
    assert order(1) == order(1) != order(2)


def test_runs_with_other_seeds_share_no_seed():
    def used(seed):
        seen = set()
        task = scoring(lambda trial: seen.add(trial.seed) or hill(trial))
        rs.evolve(task, budget=60, seed=seed, search="neat")
        rs.compare(task, {"a": 2}, seeds=4, seed=seed)
        return seen

    assert not used(1) & used(2)
    assert rs.hash_seed(1) != rs.hash_seed(2)
