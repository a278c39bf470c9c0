"""Verdicts on made-up trainings, and on learners whose true margin is known."""

import pytest

import rewardsmith as rs
from rewardsmith.evidence import Design, Pairs, reach_verdict
from rewardsmith.tasks import TrialResult
from tests import synthetic as learners
from tests.synthetic import planted_gain, synthetic, with_noise


def pairs(margins, clears=None, baseline_clears=None):
    def side(objectives, n_clears):
        return [
            TrialResult(x, [x], [], [] if n_clears is None else [float(at < n_clears)])
            for at, x in enumerate(objectives)
        ]

    return Pairs(side(margins, clears), side([0.0] * len(margins), baseline_clears), 1)


def judge(test, look=1, **options):
    return reach_verdict(test, Design(len(test), number=look), **options)


AHEAD, BEHIND, LEVEL = [1.0, 3.0] * 20, [-1.0, -3.0] * 20, [1.0, -1.0] * 20


@pytest.mark.parametrize(
    ("margins", "outcome", "transfer", "won"),
    [
        (AHEAD, "better", "holds", 1),
        (BEHIND, "worse", "refuted", 0),
        (LEVEL, "inconclusive", "too little data", 0.5),
    ],
)
def test_the_outcome_follows_the_interval(margins, outcome, transfer, won):
    verdict = judge(pairs(margins))
    assert (verdict.outcome, verdict.checks.transfer.status, verdict.won) == (
        outcome,
        transfer,
        won,
    )
    assert verdict.recommended == (outcome == "better")
    assert verdict.high - verdict.margin == pytest.approx(2.0227 / 39**0.5, rel=1e-4)


def test_inconclusive_says_what_gain_is_ruled_out():
    assert "A gain above 0.3239 is ruled out" in judge(pairs(LEVEL)).advice


@pytest.mark.parametrize(
    ("clears", "baseline_clears", "status"),
    [
        (None, None, "not applicable"),
        (0, 0, "refuted"),
        (20, 26, "refuted"),
        (20, 25, "too little data"),
        (26, 20, "holds"),
        (40, 40, "holds"),
    ],
)
def test_the_check_on_clears_changes_the_advice_and_not_the_outcome(
    clears, baseline_clears, status
):
    # Losing all 6 of the seeds that differ has a chance of 1/64, and all 5 of 1/32, above 2.5%.
    verdict = judge(pairs(AHEAD, clears, baseline_clears))
    assert (verdict.outcome, verdict.checks.clears.status) == ("better", status)
    assert verdict.recommended == (status != "refuted")


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (None, "not applicable"),
        (BEHIND[:8], "too little data"),
        (BEHIND, "refuted"),
        (LEVEL, "too little data"),
        (AHEAD, "holds"),
    ],
)
def test_the_check_on_persistence(later, status):
    verdict = judge(pairs(AHEAD), later=later and pairs(later))
    assert (verdict.outcome, verdict.checks.persistence.status) == ("better", status)
    assert verdict.recommended == (status != "refuted")


def test_the_advice_points_to_constants_that_beat_their_controller():
    assert "did better still" in judge(pairs(AHEAD), constants=pairs(BEHIND)).advice
    assert "did better still" not in judge(pairs(AHEAD), constants=pairs(LEVEL)).advice


def test_each_further_look_halves_alpha_and_says_so():
    first, third = (judge(pairs([1.35, -0.65] * 20), look=look) for look in (1, 3))
    assert (first.outcome, third.outcome, third.alpha) == ("better", "inconclusive", 0.0125)
    assert "α = 0.0125" in third.advice


def test_under_40_seeds_a_gain_is_only_usually_better_and_says_what_is_not_ruled_out():
    verdict = judge(pairs([34.0, 30.0] * 3))
    assert (verdict.outcome, verdict.recommended) == ("usually better", True)
    assert "up to 46% of seeds" in verdict.advice  # 1 - 0.025 ** (1 / 6)
    assert judge(pairs([-34.0, -30.0] * 3)).outcome == "usually worse"
    assert judge(pairs([34.0, 30.0] * 2 + [1.0])).outcome == "inconclusive"


def test_winning_most_seeds_is_not_recommended_if_the_mean_is_lower():
    verdict = judge(pairs([1.0, 2.0] * 10 + [-99.0]))
    assert (verdict.outcome, verdict.recommended) == ("usually better", False)


@pytest.mark.parametrize(("n_failed", "is_refuted"), [(4, False), (5, True), (70, True)])
def test_failing_clearly_more_often_refutes_a_gain(n_failed, is_refuted):
    # The chance that 5 failures all fall on one given side is 1 / 32, and that 4 do 1 / 16.
    ours = [TrialResult(None, [None], [])] * n_failed + pairs(AHEAD * 3).sides[0][n_failed:]
    verdict = judge(Pairs(ours, pairs([0.0] * 120).sides[1], 1))
    assert (verdict.outcome, verdict.recommended) == ("better", not is_refuted)
    assert f"{n_failed} of 120 trainings failed" in verdict.advice


def test_rewards_that_change_nothing_are_called_a_wiring_mistake():
    task = rs.Task(lambda x: x.report(x.seed % 10), rewards={"a": 1, "b": 0}, generations=1)
    result = rs.evolve(task)
    assert (result.verdict.outcome, result.verdict.rewards_mattered) == ("inconclusive", False)
    assert "wiring mistake" in result.verdict.advice
    assert "The reward b is a plain 0" in result.notes[0]


@pytest.mark.parametrize("score", learners.NO_TRUE_MARGIN)
@pytest.mark.heavy
def test_no_true_margin_is_seldom_called_better(score):
    """A small version of bench/studies/verdicts.py."""
    runs = [rs.evolve(synthetic(score), seed=x, budget=200, width=60) for x in range(40)]
    assert sum(each.verdict.recommended for each in runs) <= 3


@pytest.mark.heavy
def test_a_planted_gain_is_found():
    task = synthetic(with_noise(planted_gain))
    outcomes = [rs.evolve(task, seed=x, budget=1000).verdict.outcome for x in range(10)]
    assert outcomes.count("better") >= 9


def test_the_answer_is_a_schedule_only_where_the_best_reward_changes():
    def result(gain):
        task = synthetic(lambda octaves, noise: gain(octaves) + noise.gauss(0, 0.1))
        return rs.evolve(task, budget=1000)

    assert result(learners.changing_gain).verdict.against_constants.low > 0.3
    assert list(result(planted_gain).edits) in (["a", "b"], ["b", "a"])


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e12, -1e15), (-1, 0), (-1e-3, 5)])
def test_a_score_may_have_any_sign_and_scale(factor, offset):
    def score(octaves, noise):
        return planted_gain(octaves) + noise.random() / 4

    plain = rs.compare(synthetic(score), {"a": 2})
    task = synthetic(
        lambda *x: offset + factor * score(*x), direction="max" if factor > 0 else "min"
    )
    assert planted_gain(rs.train(task, rs.evolve(task, budget=400).controller)) > 0.8
    assert rs.compare(task, {"a": 2}).margin / abs(factor) == pytest.approx(plain.margin, rel=1e-3)


def test_compare_judges_plain_numbers():
    task = synthetic(with_noise(planted_gain))
    better, worse = (
        rs.compare(task, edit, seeds=200) for edit in ({"a": 2, "b": -0.25}, {"a": 0.5})
    )
    assert (better.outcome, worse.outcome) == ("better", "worse")
    assert better.low < 1 < better.high
    assert worse.low < -1.5 < worse.high


@pytest.mark.heavy
def test_a_search_repairs_a_death_penalty_of_100():
    """A small version of bench/studies/repair.py."""
    result = rs.evolve(rs.skyline(rewards={"death_penalty": 100}), seed=1, budget=200)
    assert result.verdict.outcome == "better"
    assert result.edits["death_penalty"] < 75
