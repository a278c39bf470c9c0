"""One training, for its own sake."""

from typing import Any

from rewardsmith import _checks
from rewardsmith.trial import BaseTask, ScheduleLike, as_schedule


def train(task: BaseTask, schedule: ScheduleLike | None = None, *, seed: int = 7) -> Any:
    """Train once, and return what the learner returned.

    Args:
        schedule: A controller, a table, or a mapping of rewards; the hand-tuned ones if None.
        seed: The trial's seed, below 2**31.
    """
    checked = as_schedule({} if schedule is None else schedule, task.hand_tuned)
    (agent,) = task.learn([task.trial(checked, _checks.trial_seed(seed))])
    return agent
