"""Evidence: is a schedule better than the hand-tuned rewards, by how much, and how sure is that?"""

from ._checks import Check, Checks
from ._compare import compare
from ._intervals import Interval, detectable_gain, mean_interval, share_interval
from ._pairs import Pairs, n_failures, objectives
from ._verdict import ALPHA, MIN_SEEDS, Verdict, reach_verdict
from ._words import number, span

__all__ = [
    "ALPHA",
    "MIN_SEEDS",
    "Check",
    "Checks",
    "Interval",
    "Pairs",
    "Verdict",
    "compare",
    "detectable_gain",
    "mean_interval",
    "n_failures",
    "number",
    "objectives",
    "reach_verdict",
    "share_interval",
    "span",
]
