"""From what a user asks for to the settings and the plan of a run."""

from typing import Any, NamedTuple

from msgspec import structs

from rewardsmith import _checks
from rewardsmith.search import MAX_BUDGET, MIN_BUDGET, SEARCHES, SMOKE, SMOKE_PLAN, Stage
from rewardsmith.tasks import BaseTask

from ._format import Settings
from ._study_file import StudyFile

SMOKE_PILOT_SEEDS = 3


class PlannedRun(NamedTuple):
    """The task as it will train, what the run stores, and the file that would repeat it."""

    task: BaseTask
    settings: Settings
    stage: Stage
    study: StudyFile


def plan_run(
    task: BaseTask,
    seed: int,
    preset: str | None,
    budget: int | None,
    search: str,
) -> PlannedRun:
    """Check the arguments of ``evolve`` that decide a run's bytes."""
    if not isinstance(task, BaseTask):
        raise ValueError(f"task must be a Task or a built-in one such as skyline(), not {task!r}")
    if all(reward.is_fixed for reward in task.rewards.values()):
        raise ValueError("no reward can move: each is a plain 0 or has low == high")
    seed = _checks.seed(seed)
    preset = _checks.choice("preset", "quick" if preset is None else preset, [SMOKE, *task.presets])
    stage = _first_stage(task, preset, budget, search)
    size: dict[str, Any] = {"preset": preset} if budget is None else {"budget": stage.budget}
    study = StudyFile.of(task, seed=seed, search=search, **size)
    task = task.for_smoke() if preset == SMOKE else task
    settings = Settings.of(task, seed, size.get("preset"), search=stage.plan.search)
    return PlannedRun(task, settings, stage, study)


def _first_stage(task: BaseTask, preset: str, budget: int | None, search: str) -> Stage:
    kind = SEARCHES[_checks.choice("search", search, SEARCHES)]
    if preset != SMOKE:
        total = task.presets[preset] if budget is None else budget
        total = _checks.whole("budget", total, MIN_BUDGET, MAX_BUDGET)
        return Stage(total, kind.plan(task, total))
    if budget is not None:
        raise ValueError("the smoke preset has a fixed size, so it takes no budget")
    kind.plan(task, MIN_BUDGET)  # refuses a task that the search cannot work on
    pilots = SMOKE_PILOT_SEEDS * (task.scale(0) is None)
    plan = structs.replace(SMOKE_PLAN, search=kind.name, pilot_seeds=pilots)
    return Stage(plan.trainings, plan)
