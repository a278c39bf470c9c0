"""Guards: metrics that must not get worse, checked on the test's own seeds."""

from collections.abc import Mapping
from statistics import fmean

from msgspec import Struct

from ._intervals import Interval, mean_interval, share_interval
from ._pairs import Pairs


class Guard(Struct, frozen=True):
    """How a metric's late mean compares, on the seeds where both sides finished.

    Attributes:
        margin: Positive where the answer does better, whichever way that is.
        is_worse: Whether it is significantly worse, on average or on most seeds.
    """

    mean: float
    baseline_mean: float
    margin: Interval
    is_worse: bool


def check_guards(test: Pairs, signs: Mapping[str, int], alpha: float) -> dict[str, Guard]:
    """Return each guard that two seeds or more have measured on both sides."""
    guards = {}
    for name, sign in signs.items():
        both = ((a.guards.get(name), b.guards.get(name)) for a, b in zip(*test.sides, strict=True))
        pairs = [(ours, theirs) for ours, theirs in both if ours is not None and theirs is not None]
        if len(pairs) > 1:
            margins = [sign * (ours - theirs) for ours, theirs in pairs]
            margin, n_better = mean_interval(margins, alpha), sum(each > 0 for each in margins)
            n_differ = len(margins) - margins.count(0)
            is_mostly_worse = n_differ > 0 and share_interval(n_better, n_differ, alpha).high < 0.5
            is_worse = margin.high < 0 or (is_mostly_worse and margin.estimate < 0)
            ours, theirs = map(fmean, zip(*pairs, strict=True))
            guards[name] = Guard(ours, theirs, margin, is_worse)
    return guards
