"""The searches that a run can use, by name, and what a study needs of one."""

from collections.abc import Iterator
from typing import Protocol

from rewardsmith import _checks
from rewardsmith.trial import BaseTask, Controller, Lab, Scale

from ._constants import Constants
from ._evolution import Champion, Evolution
from ._pbt import Pbt
from ._plan import Plan
from ._proposals import Proposals
from ._records import MetaGenStats
from ._timetable_plans import plan_constants, plan_pbt

SCHEDULE_BUDGET, SCHEDULE_TRAININGS = 300, 175  # a budget, and about what its test leaves of it
DEFAULT_SEARCH = "neat"
SEARCHES = (DEFAULT_SEARCH, "constants", "pbt")


class Search(Protocol):
    @property
    def champion(self) -> Champion | None:
        """What a run answers with if it validates nothing."""

    @property
    def rewards_mattered(self) -> bool:
        """Whether any candidate's scores have differed from the baseline's."""

    def step(self, plan: Plan) -> MetaGenStats:
        """Run one meta-generation."""

    def finalists(self) -> Iterator[tuple[int, Controller]]:
        """Yield the candidates worth validating, the likeliest first. Some may come twice."""


def plan_for(search: str, task: BaseTask, plan: Plan, earlier: Plan | None = None) -> Plan:
    """Return the default search's ``plan`` as ``search`` would spend it, with the same test.

    Args:
        earlier: The run's last plan, if this one extends it.

    Raises:
        ValueError: There is no such search, or it cannot work on this task.
    """
    if _checks.choice("search", search, SEARCHES) == "pbt":
        task.check_copying()
    if search == DEFAULT_SEARCH or plan.is_smoke:  # a smoke run is the same size for all
        return plan
    return plan_pbt(plan) if search == "pbt" else plan_constants(plan, earlier)


def advice_for(search: str, plan: Plan) -> str | None:
    """Say so if a plan is too small for a schedule. docs/searches.md has the measurements."""
    trainings = sum(plan.costs[phase] for phase in ("pilot", "search", "validation"))
    if search == "constants" or plan.is_smoke or trainings >= SCHEDULE_TRAININGS:
        return None
    return (
        f"Only {trainings} trainings are left to find an answer, and with so few no schedule has "
        "been shown to beat plain numbers. Use --search constants, or a budget of at least "
        f"{SCHEDULE_BUDGET}."
    )


def begin_search(
    search: str, lab: Lab, scale: Scale, plan: Plan, seed: int, proposals: Proposals
) -> Search:
    if _checks.choice("search", search, SEARCHES) == DEFAULT_SEARCH:
        return Evolution(lab, scale, plan.population, seed, proposals.announce)
    kind = Pbt if search == "pbt" else Constants
    return kind(lab, scale, plan.population, seed, proposals)
