"""From what a user asks for to the settings and the plan of a run."""

from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from rewardsmith import _checks
from rewardsmith.envs import BuiltInTask
from rewardsmith.search import (
    MAX_BUDGET,
    MAX_WIDTH,
    MIN_BUDGET,
    SMOKE,
    SMOKE_PLAN,
    Stage,
    pick_search,
)
from rewardsmith.tasks import BaseTask

from ._format import Settings
from ._model import Model
from ._study_file import StudyFile
from ._warm_start import WarmStart, paths_of, read_warm_start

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
    width: int | None,
    warm_start: WarmStart,
    model: str | None = None,
    model_url: str | None = None,
    goal: str | None = None,
) -> PlannedRun:
    """Check the arguments of ``evolve`` that decide a run's bytes."""
    if not isinstance(task, BaseTask):
        raise ValueError(f"task must be a Task or a built-in one such as skyline(), not {task!r}")
    finds_programs = pick_search(search, task, None).finds_programs
    asked = Model.checked(search, model, model_url, goal)
    if all(reward.is_fixed for reward in task.rewards.values()) and not finds_programs:
        raise ValueError("no reward can move: each is a plain 0 or has low == high")
    seed = _checks.seed(seed)
    width = None if width is None else _checks.whole("width", width, 1, MAX_WIDTH)
    preset = _checks.choice("preset", "quick" if preset is None else preset, [SMOKE, *task.presets])
    if preset == SMOKE:
        stage = _smoke_stage(task, search, has_size=(budget, width) != (None, None))
    else:
        total = task.presets[preset] if budget is None else budget
        total = _checks.whole("budget", total, MIN_BUDGET, MAX_BUDGET)
        is_built_in_preset = budget is None and isinstance(task, BuiltInTask)
        kind = pick_search(search, task, None if is_built_in_preset else total)
        stage = Stage(total, kind.plan(task, total, width=width))
        if not stage.plan.meta_gens:
            need = f"a width of {width}" if width else f"the search {kind.name!r}"
            raise ValueError(f"a budget of {total} is too small for {need}")
    if warm_start and finds_programs:
        raise ValueError("a warm start guides the surrogate, which a search for programs lacks")
    if warm_start and (stage.plan.is_smoke or stage.plan.search == "pbt"):
        raise ValueError("a warm start guides the surrogate, which pbt and a smoke run do not use")

    size: dict[str, Any] = {"preset": preset} if budget is None else {"budget": stage.budget}
    chosen = {"search": stage.plan.search, "width": width}
    earlier = [str(Path(each).absolute()) for each in paths_of(warm_start)]
    of_model = {"model": model, "model_url": model_url, "goal": goal}
    study = StudyFile.of(task, seed=seed, warm_start=earlier, **chosen, **size, **of_model)
    task = task.for_smoke() if preset == SMOKE else task
    known = read_warm_start(task, warm_start)
    settings = Settings.of(task, seed, size.get("preset"), warm_start=known, model=asked, **chosen)
    return PlannedRun(task, settings, stage, study)


def _smoke_stage(task: BaseTask, search: str, *, has_size: bool) -> Stage:
    if has_size:
        raise ValueError("the smoke preset has a fixed size, so it takes no budget and no width")
    kind = pick_search(search, task, None)
    kind.plan(task, MIN_BUDGET)  # refuses a task that the search cannot work on
    pilots = SMOKE_PILOT_SEEDS * (task.scale(0) is None or kind.finds_programs)
    plan = structs.replace(SMOKE_PLAN, search=kind.name, pilot_seeds=pilots)
    return Stage(plan.trainings, plan)
