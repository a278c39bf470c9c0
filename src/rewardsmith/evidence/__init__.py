"""Evidence: is a schedule better than the hand-tuned rewards, by how much, and how sure is that?

These are statistics on finished trainings. Nothing here trains.
"""

from ._checks import Check, Checks
from ._design import ALPHA, MIN_SEEDS, Design
from ._guards import Guard, check_guards
from ._intervals import Interval, mean_interval, share_interval
from ._mistakes import PINNED_SEED, is_one_sample, level_follows, noise_follows, repeats_its_noise
from ._pairs import Pairs, n_failures, objectives
from ._terms import Payments
from ._verdict import Verdict, reach_verdict, verdict_without_test
from ._words import number, rough, span

__all__ = [
    "ALPHA",
    "MIN_SEEDS",
    "PINNED_SEED",
    "Check",
    "Checks",
    "Design",
    "Guard",
    "Interval",
    "Pairs",
    "Payments",
    "Verdict",
    "check_guards",
    "is_one_sample",
    "level_follows",
    "mean_interval",
    "n_failures",
    "noise_follows",
    "number",
    "objectives",
    "reach_verdict",
    "repeats_its_noise",
    "rough",
    "share_interval",
    "span",
    "verdict_without_test",
]
