"""Confidence intervals. SciPy is imported when first needed, and never steers a search."""

import math
from collections.abc import Sequence
from statistics import fmean

from msgspec import Struct

# A sample seldom holds the worst of a long tail, so it understates the skewness. Taken at face
# value, it lets twice the nominal share of false gains through (see bench/studies/intervals.py).
SKEW_ALLOWANCE = 2


class Interval(Struct, frozen=True):
    """An estimate from ``seeds`` seeds, and its confidence interval."""

    estimate: float
    low: float
    high: float
    seeds: int


def t_quantile(n_seeds: int, probability: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(n_seeds - 1, probability))


def mean_interval(values: Sequence[float], alpha: float) -> Interval:
    """Return a 1 - alpha interval for the mean of two or more values, allowing for skew.

    Each end is the further of Student's and Hall's (1992), whose transformation removes the
    skewness of the t statistic. So skew may widen the interval but never narrows it.
    """
    count = len(values)
    mean = fmean(values)
    if min(values) == max(values):
        return Interval(values[0], values[0], values[0], count)
    unit = max(abs(value - mean) for value in values)  # keeps cubes within range at any scale
    deviations = [(value - mean) / unit for value in values]
    variance = math.fsum(each**2 for each in deviations) / count
    skewness: float = math.fsum(each**3 for each in deviations) / count / variance**1.5
    error = unit * math.sqrt(variance / (count - 1))
    bend = SKEW_ALLOWANCE * skewness / (3 * math.sqrt(count))

    def unskewed(quantile: float) -> float:
        root = math.cbrt(1 + 3 * bend * (quantile - bend / 2))
        return 3 * (quantile - bend / 2) / (root * root + root + 1)  # (root - 1) / bend

    quantile = t_quantile(count, 1 - alpha / 2)
    low = mean - error * max(quantile, unskewed(quantile))
    high = mean - error * min(-quantile, unskewed(-quantile))
    return Interval(mean, low, high, count)


def share_interval(hits: int, count: int, alpha: float) -> Interval:
    """Return the exact (Clopper-Pearson) 1 - alpha interval for a share."""
    from scipy.special import betaincinv

    low = betaincinv(hits, count - hits + 1, alpha / 2) if hits else 0.0
    high = betaincinv(hits + 1, count - hits, 1 - alpha / 2) if hits < count else 1.0
    return Interval(hits / count, float(low), float(high), count)
