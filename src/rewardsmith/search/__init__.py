"""Proposing: a search finds candidates, validation picks one, and a test judges it.

Nothing here trains. An ``Experiment`` is asked for a round of jobs, and is told their results.
"""

from ._experiment import Experiment
from ._model import Dialogue, Exchange, Message, Reply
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
from ._searches import AUTO, LLM, SEARCHES, pick_search
from .programs import first_request, most_requests
from .surrogate import EarlierTraining

__all__ = [
    "AUTO",
    "COMPARE",
    "LLM",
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
    "Dialogue",
    "EarlierTraining",
    "Exchange",
    "Experiment",
    "Message",
    "MetaGenStats",
    "Observer",
    "Plan",
    "Reply",
    "Stage",
    "first_request",
    "ignored_seed",
    "most_requests",
    "pick_search",
    "plan_comparison",
    "standing_among",
]

SEARCH_VERSION = 3  # raised by any change to the bytes of a search or of a trial's steering
