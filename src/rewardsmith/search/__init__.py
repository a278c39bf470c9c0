"""The outer loop: a search proposes controllers, validation picks one, and a test judges it."""

from ._observer import Observer, Timetable
from ._plan import MIN_BUDGET, SMOKE_PLAN, VERDICT_BUDGET, Plan, make_plan, plan_to_pick
from ._records import Conclusion, MetaGenStats
from ._searches import DEFAULT_SEARCH, SEARCHES, advice_for, plan_for
from ._study import Study

__all__ = [
    "DEFAULT_SEARCH",
    "MIN_BUDGET",
    "SEARCHES",
    "SEARCH_VERSION",
    "SMOKE_PLAN",
    "VERDICT_BUDGET",
    "Conclusion",
    "MetaGenStats",
    "Observer",
    "Plan",
    "Study",
    "Timetable",
    "advice_for",
    "make_plan",
    "plan_for",
    "plan_to_pick",
]

SEARCH_VERSION = 2  # raised by any change to the bytes of a search or of a trial's steering
