"""The searches that a run can use, by name."""

from rewardsmith import _checks
from rewardsmith.tasks import BaseTask

from ._base import Search
from ._constants import ConstantsSearch
from ._neat import NeatSearch
from ._pbt import PbtSearch
from .programs import GeneticSearch, LlmSearch

__all__ = ["AUTO", "LLM", "SEARCHES", "ConstantsSearch", "pick_search"]

SEARCHES: dict[str, type[Search]] = {
    each.name: each for each in (NeatSearch, ConstantsSearch, PbtSearch, GeneticSearch, LlmSearch)
}
AUTO = "auto"
LLM = LlmSearch.name
SCHEDULE_BUDGET = 300  # below which no schedule has been seen to beat constants
SCHEDULE_BUDGET_A_REWARD = 75


def pick_search(name: str, task: BaseTask, budget: int | None) -> type[Search]:
    """Return a search by name, or pick one. A ``budget`` of None is a built-in task's preset."""
    if _checks.choice("search", name, [AUTO, *SEARCHES]) != AUTO:
        return SEARCHES[name]
    n_movable = sum(not each.is_fixed for each in task.rewards.values())
    least = max(SCHEDULE_BUDGET, SCHEDULE_BUDGET_A_REWARD * n_movable)
    can_pay = budget is None or (budget >= least and task.generations > task.period)
    return NeatSearch if can_pay and task.follows_schedules else ConstantsSearch
