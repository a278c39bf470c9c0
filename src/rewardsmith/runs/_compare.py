"""A verdict on any schedule, without a search."""

from collections.abc import Sequence
from concurrent.futures import Executor

from rewardsmith import _checks
from rewardsmith._files import PathLike
from rewardsmith.evidence import Verdict
from rewardsmith.execution import ExecutionOptions, Slurm
from rewardsmith.schedules import ScheduleLike
from rewardsmith.search import COMPARE, Observer, Stage, plan_comparison
from rewardsmith.tasks import BaseTask

from ._format import Settings
from ._start import start

DEFAULT_SEEDS = 100


def compare(
    task: BaseTask,
    schedule: ScheduleLike,
    *,
    seeds: int | None = None,
    budget: int | None = None,
    seed: int = 7,
    workers: int | None = None,
    device: str = "cpu",
    cluster: str | Slurm | None = None,
    executor: Executor | None = None,
    out: PathLike | None = None,
    listeners: Sequence[Observer] = (),
) -> Verdict:
    """Test a schedule against the task's hand-tuned rewards, on seeds that no search ever uses.

    Args:
        schedule: A controller, a table, or a mapping of the rewards and settings to change.
        seeds: Train both on exactly so many seeds; 100 unless there is a ``budget``.
        budget: The most trainings to spend, from 12. The test stops once it is settled or hopeless.
        seed: Picks which seeds those are.
        out: A folder to keep the test in, as a run that can be resumed and reported.
        listeners: Told of each training as it finishes.

    The other arguments are those of ``evolve``.
    """
    options = ExecutionOptions(workers, device, cluster, executor)
    task, given = task.for_schedule(schedule)
    if seeds is not None and budget is not None:
        raise ValueError("give seeds or a budget, not both")
    plan = plan_comparison(DEFAULT_SEEDS if seeds is None else seeds, budget)
    task = options.place(task)
    settings = Settings.of(task, _checks.seed(seed), search=COMPARE, given=given)
    stage = Stage(plan.trainings if budget is None else int(budget), plan)
    verdict = start(task, settings, stage, options, listeners, out, None).verdict
    assert verdict is not None
    return verdict
