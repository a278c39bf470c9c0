"""The outer loop: NEAT evolves controllers, validation picks one, and a test judges it."""

from ._observer import Observer
from ._plan import MIN_BUDGET, SMOKE_PLAN, VERDICT_BUDGET, Plan, make_plan
from ._records import Conclusion, MetaGenStats
from ._study import Study

__all__ = [
    "MIN_BUDGET",
    "SEARCH_VERSION",
    "SMOKE_PLAN",
    "VERDICT_BUDGET",
    "Conclusion",
    "MetaGenStats",
    "Observer",
    "Plan",
    "Study",
    "make_plan",
]

SEARCH_VERSION = 1  # raised by any change to the bytes of a search or of a trial's steering
