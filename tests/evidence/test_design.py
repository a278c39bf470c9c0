"""A test's error and power, against simulation and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rewardsmith.evidence import Design
from tests.evidence.test_verdict import pairs


def run(design, margins):
    for look in design.looks:
        if design.is_over(test := pairs(margins[:look])):
            return design.outcome(test), look
    raise AssertionError("it did not stop at its last look")


def chance_of(outcome, design, share, so_far=()):
    """Follow every sequence of wins and losses to its end."""
    if len(so_far) in design.looks and design.is_over(test := pairs(so_far)):
        return design.outcome(test) == outcome
    won, lost = (chance_of(outcome, design, share, (*so_far, x)) for x in (1.0, -1.0))
    return share * won + (1 - share) * lost


@given(st.integers(0, 19), st.integers(0, 15), st.integers(2, 5))
def test_a_fixed_test_of_few_seeds_is_the_exact_sign_test(won, lost, tied):
    test = pairs([1.0] * won + [-1.0] * lost + [0.0] * tied)
    is_clear = won + lost > 0 and stats.binomtest(won, won + lost).pvalue <= 0.05
    expected = ("usually better" if won > lost else "usually worse") if is_clear else "inconclusive"
    assert Design(len(test)).outcome(test) == expected


@pytest.mark.parametrize(("n_seeds", "number"), [(6, 1), (9, 1), (14, 1), (14, 2)])
def test_a_sequential_sign_test_holds_its_error_across_looks(n_seeds, number):
    design = Design(n_seeds, is_sequential=True, number=number)
    for outcome in ("usually better", "usually worse"):
        assert design.alpha / 4 < chance_of(outcome, design, 0.5) <= design.alpha / 2
    share = stats.norm.cdf(design.detectable_gain())
    assert chance_of("usually better", design, share) == pytest.approx(0.8, abs=0.03)


@pytest.mark.heavy
def test_a_sequential_test_of_the_mean_holds_its_error_and_keeps_its_power():
    design, chance = Design(200, is_sequential=True), np.random.default_rng(0)
    null, gain = (
        [run(design, chance.normal(mean, 1, 200).tolist()) for _ in range(count)]
        for mean, count in ((0, 800), (design.detectable_gain(), 300))
    )
    assert np.mean([outcome != "inconclusive" for outcome, _ in null]) < 0.06
    assert np.mean([outcome == "better" for outcome, _ in gain]) == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize(
    ("n_seeds", "margins", "expected"),
    [
        (30, [1.0, 2.0], ("usually better", 6)),
        (10, [1.0, -1.0], ("inconclusive", 6)),
        (300, [1.0, 2.0], ("better", 40)),
        (300, [0.0], ("inconclusive", 40)),
    ],
)
def test_it_stops_once_it_is_settled_or_hopeless(n_seeds, margins, expected):
    assert run(Design(n_seeds, is_sequential=True), margins * n_seeds) == expected
