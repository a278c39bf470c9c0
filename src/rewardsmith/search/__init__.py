"""Proposing: a search finds candidates, validation picks one, and a test judges it.

Nothing here trains. An ``Experiment`` is asked for a round of jobs, and is told their results.
"""

from ._experiment import Experiment
from ._observer import Observer
from ._pilot import PILOT, ignored_seed
from ._plan import (
    COMPARE,
    MAX_BUDGET,
    MAX_WIDTH,
    MIN_BUDGET,
    SMOKE,
    SMOKE_PLAN,
    VERDICT_BUDGET,
    Plan,
    Stage,
    plan_comparison,
)
from ._records import Conclusion, MetaGenStats, standing_among
from ._searches import AUTO, SEARCHES, pick_search
from .surrogate import EarlierTraining

__all__ = [
    "AUTO",
    "COMPARE",
    "MAX_BUDGET",
    "MAX_WIDTH",
    "MIN_BUDGET",
    "PILOT",
    "SEARCHES",
    "SEARCH_VERSION",
    "SMOKE",
    "SMOKE_PLAN",
    "VERDICT_BUDGET",
    "Conclusion",
    "EarlierTraining",
    "Experiment",
    "MetaGenStats",
    "Observer",
    "Plan",
    "Stage",
    "ignored_seed",
    "pick_search",
    "plan_comparison",
    "standing_among",
]

SEARCH_VERSION = 3  # raised by any change to the bytes of a search or of a trial's steering
