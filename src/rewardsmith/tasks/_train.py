"""One training, for its own sake."""

import os
from pathlib import Path
from typing import Any

from rewardsmith import _checks
from rewardsmith.schedules import ScheduleLike

from ._task import BaseTask


def train(
    task: BaseTask,
    schedule: ScheduleLike | None = None,
    *,
    seed: int = 7,
    device: str = "cpu",
    out: str | os.PathLike[str] | None = None,
) -> Any:
    """Train once, in this process, and return what the learner returned.

    Args:
        schedule: A controller, a table, or a mapping of rewards; the hand-tuned ones if None.
        seed: The training's seed, below 2**31.
        device: ``"cpu"``, or ``"cuda"``, which pays only for a population of thousands.
        out: A folder to keep ``trial.dir`` in, which is otherwise temporary.
    """
    task, checked = task.for_schedule({} if schedule is None else schedule)
    task = task.on(device)
    seed = _checks.trial_seed(seed)
    trial = task.trial(
        checked, seed, f"train-{seed}", None if out is None else Path(out).absolute()
    )
    (agent,) = task.learn([trial])
    return agent
