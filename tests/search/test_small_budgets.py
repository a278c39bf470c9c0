"""What thirty trainings find, on learners whose true gain is known."""

import logging
import math
import random
from statistics import fmean

import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.search import Observer
from tests.synthetic import drifting, hill, luck, scoring

NAMES = [f"r{at}" for at in range(6)]


def one_wrong(wrong="r2", best=0.35, rewards=None, **options):
    """Return a task that gains 1 where one reward is `best`, and the function of its gain."""

    def gain(values):
        miss = math.log(values[wrong] / best) / math.log(best)
        return 1 - miss**2 - 0.15 * math.log2(values["r0"]) ** 2

    def train(trial):
        noise = 0.1 * luck(trial.seed, *trial.rewards.values())
        trial.report(gain(trial.rewards) + noise)

    rewards = dict.fromkeys(NAMES, 1.0) | (rewards or {})
    return rs.Task(train, rewards=rewards, generations=1, **options), gain


def aligning(seed, log):
    """Return a task whose learner goes where its 10 rewards point, and its true gain."""
    random = np.random.default_rng(seed)
    names, wanted = [f"r{at}" for at in range(10)], 3.0 ** random.uniform(-1, 1, 10)

    def gain(values):
        weights = np.array([values[name] for name in names])
        return float(wanted @ weights / np.linalg.norm(weights) / np.linalg.norm(wanted))

    def train(trial):
        weights, noise = np.array([*trial.rewards.values()]), np.random.default_rng(trial.seed)
        for at in range(trial.generations):
            totals = weights / np.linalg.norm(weights) + noise.normal(0, 0.3 / (1 + at) ** 2, 10)
            logged = log(totals, noise)
            terms = logged is not None and dict(zip(names, logged.tolist(), strict=False))
            trial.report(float(wanted @ totals / np.linalg.norm(wanted)), terms=terms or None)

    return rs.Task(train, rewards=dict.fromkeys(names, 1.0), generations=6), gain


def share_found(log):
    shares = []
    for seed in range(4):
        task, gain = aligning(seed, log)
        start = gain(task.hand_tuned)
        shares.append((gain(rs.evolve(task, budget=30, seed=seed).constants) - start) / (1 - start))
    return fmean(shares)


@pytest.mark.heavy
def test_terms_find_more_and_misleading_ones_cost_little():
    without = share_found(lambda totals, noise: None)
    assert share_found(lambda totals, noise: totals) > without + 0.3
    assert share_found(lambda totals, noise: noise.normal(size=10)) > without - 0.15


@pytest.mark.heavy
def test_the_one_wrong_reward_is_named_alone():
    task, gain = one_wrong()
    results = [rs.evolve(task, budget=30, seed=seed) for seed in range(10)]
    assert [list(each.edits) for each in results].count(["r2"]) >= 8
    assert fmean(gain(each.constants) for each in results) > 0.9
    assert {each.verdict.outcome for each in results} == {"usually better"}
    assert all("No terms were logged" in each.notes[-1] for each in results)


def test_rewards_that_are_right_are_left_alone_and_nothing_is_offered():
    result = rs.evolve(scoring(lambda trial: hill(trial, 0.01), rewards={"a": 2.0}), budget=30)
    assert (result.verdict.outcome, result.edits) == ("inconclusive", {})


@pytest.mark.parametrize(
    ("task", "budget", "search"),
    [(drifting(), 30, "constants"), (drifting(), 1000, "neat"), (rs.skyline(), None, "neat")],
)
def test_auto_picks_by_budget_and_task(task, budget, search):
    assert rs.evolve(task, budget=budget, dry_run=True).search == search
    assert rs.evolve(one_wrong()[0], budget=5000, dry_run=True).search == "constants"


def test_a_width_is_what_a_round_holds(tmp_path):
    study, sizes = rs.Study(tmp_path, rewards={"a": 1.0}, budget=36, width=8), []
    while jobs := list(iter(study.ask, None)):
        sizes.append(len(jobs))
        for job in jobs:
            study.tell(job.name, scores=[job.rewards["a"] % 3 + luck(job.seed) / 9])
    assert sizes[:3] == [8, 8, 8]


def test_idle_workers_are_named_and_change_nothing(caplog):
    task = rs.shaping_grid()
    with caplog.at_level(logging.WARNING, "rewardsmith"):
        alone, many = (rs.evolve(task, budget=20, workers=count) for count in (1, 4))
    assert [each.message[:70] for each in caplog.records] == [
        "The search trains 1 at a time, so 3 of the 4 workers will be idle unti"
    ]
    assert alone.verdict == many.verdict


def test_a_warm_start_guides_a_wider_search_and_never_counts_in_its_test(tmp_path):
    narrow, gain = one_wrong(best=0.1)
    first = rs.evolve(narrow, budget=40, out=tmp_path)
    assert "near the edge of the range of r2" in " ".join(first.notes)
    wider, _ = one_wrong(best=0.1, rewards={"r2": rs.Reward(1, 0.02, 4, log=True), "new": 1.0})
    warm = rs.evolve(wider, budget=20, warm_start=tmp_path)
    assert gain(warm.constants) > max(gain(first.constants), 0.85)
    assert warm.trainings <= 20
    assert set(warm.sides.seeds).isdisjoint(first.sides.seeds)
    with pytest.raises(ValueError, match="none of this task's rewards"):
        rs.evolve(scoring(hill), budget=20, warm_start=tmp_path)


def test_failures_teach_it_where_not_to_go():
    class Failures(Observer):
        def __init__(self):
            self.seen = []

        def trained(self, finished, recalled):
            self.seen += [x.objective is None for job, x in finished if job.phase == "search"]

    task = scoring(lambda trial: math.nan if trial.rewards["a"] > 2.5 else hill(trial))
    result = rs.evolve(task, budget=40, observers=[failures := Failures()])
    assert 1.5 < result.edits["a"] <= 2.5
    assert sum(failures.seen[-12:]) <= 2


def guarded(**options):
    """More of `a` or `b` scores more, but `a` costs energy."""

    def train(trial):
        a, b = map(math.log2, trial.rewards.values())
        noise = random.Random(repr((trial.seed, a, b)))
        energy = max(a, 0) + noise.gauss(0, 0.05)
        trial.report(a + b / 2 + noise.gauss(0, 0.05), metrics={"energy": energy})

    return rs.Task(train, rewards={"a": 1.0, "b": 1.0}, generations=1, check_score=False, **options)


def test_the_search_respects_a_guard():
    assert rs.evolve(guarded(), budget=30).edits["a"] > 3
    result = rs.evolve(guarded(guards={"energy": "min"}), budget=30)
    assert result.edits["b"] > 3
    assert result.constants["a"] < 1.1
    assert "orsening of energy" in result.verdict.advice


def test_a_guard_that_is_worse_blocks_a_gain():
    verdict = rs.compare(guarded(guards={"energy": "min"}), {"a": 2}, budget=24)
    assert (verdict.outcome, verdict.recommended) == ("usually better", False)
    assert verdict.guards["energy"].margin.estimate == pytest.approx(-1, abs=0.1)
    assert "makes energy worse" in verdict.advice


def test_a_comparison_with_no_training_to_spare_still_refuses_the_shaped_return():
    shaped = scoring(lambda trial: trial.rewards["a"] * (5 + luck(trial.seed, trial.generation)))
    with pytest.raises(ValueError, match="may be the shaped return: multiplying a by 2"):
        rs.compare(shaped, {"a": 2}, budget=12)
    true = scoring(lambda trial: 5 * trial.rewards["a"] + luck(trial.seed, trial.generation))
    assert rs.compare(true, {"a": 2}, budget=12).recommended
