import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats

from rewardsmith.evidence import mean_interval, share_interval


@given(st.integers(0, 10**6), st.integers(5, 200), st.sampled_from([1e-150, 1, -1, 1e150]))
def test_the_interval_is_the_wider_of_students_and_halls(seed, count, unit):
    values = np.random.default_rng(seed).exponential(size=count) ** 2 * math.copysign(1, unit)
    skew, root = 2 * stats.skew(values), math.sqrt(count)

    def hall(t):  # the transformation of Hall (1992), on the scale of t
        return t + skew * t**2 / (3 * root) + skew**2 * t**3 / (27 * count) + skew / (6 * root)

    ends = list(stats.ttest_1samp(values, 0).confidence_interval(0.95))
    for quantile in stats.t.ppf([0.025, 0.975], count - 1):
        t = optimize.brentq(lambda t, quantile=quantile: hall(t) - quantile, -1e4, 1e4)
        ends.append(values.mean() - stats.sem(values) * t)
    ours = mean_interval((values * abs(unit)).tolist(), 0.05)
    assert [ours.low / abs(unit), ours.high / abs(unit)] == pytest.approx([min(ends), max(ends)])


def test_rare_collapses_fool_students_interval_but_not_ours():
    chance = np.random.default_rng(0)
    tests = np.where(chance.random((3000, 40)) < 0.1, -9, 1) + chance.normal(0, 0.1, (3000, 40))
    assert (stats.ttest_1samp(tests, 0, axis=1).confidence_interval().low > 0).mean() > 0.06
    assert np.mean([mean_interval(each.tolist(), 0.05).low > 0 for each in tests]) < 0.03


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_a_share_has_the_exact_binomial_interval(hits):
    ours = share_interval(hits, 40, 0.05)
    assert (ours.low, ours.high) == pytest.approx(stats.binomtest(hits, 40).proportion_ci())
