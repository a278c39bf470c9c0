"""A verdict on any schedule, without a search."""

from collections.abc import Sequence
from itertools import islice

from rewardsmith import _checks
from rewardsmith.trial import BaseTask, Lab, Listener, ScheduleLike, Stream, as_schedule, seeds_from

from ._pairs import Pairs
from ._verdict import MIN_SEEDS, Verdict, reach_verdict

MAX_SEEDS = 1_000_000


def compare(
    task: BaseTask,
    schedule: ScheduleLike,
    *,
    seeds: int = 100,
    seed: int = 7,
    workers: int | None = None,
    device: str = "cpu",
    listeners: Sequence[Listener] = (),
) -> Verdict:
    """Test a schedule against the task's hand-tuned rewards, on seeds that no search ever uses.

    Args:
        schedule: A controller, a table, or a mapping of the rewards and settings to change.
        seeds: How many seeds to train both on. Below 40, the outcome is always inconclusive.
        seed: Picks which seeds those are.
        workers: Trainings at once: by default one for each core, or one for a Python learner.
        device: ``"cpu"``, or ``"cuda"`` for a GPU.
        listeners: Told of each training as it finishes.
    """
    task = task.for_schedule(schedule).on(device)
    sides = {1: as_schedule(schedule, task.hand_tuned), 0: as_schedule({}, task.hand_tuned)}
    stream = seeds_from(Stream.COMPARE, _checks.seed(seed))
    drawn = list(islice(stream, _checks.whole("seeds", seeds, 2, MAX_SEEDS)))
    with Lab(task, workers, listeners) as lab:
        trainings = lab.cross("compare", sides, drawn)
    test = Pairs(trainings[1], trainings[0], task.sign)
    return reach_verdict(test, remedy=f"at least {MIN_SEEDS} seeds")
