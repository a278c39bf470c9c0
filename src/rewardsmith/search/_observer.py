"""How the layers above hear what a run does."""

from collections.abc import Sequence

from rewardsmith.execution import Finished
from rewardsmith.schedules import Schedule
from rewardsmith.tasks import BaseTask

from ._model import Exchange
from ._plan import Plan
from ._records import Conclusion, MetaGenStats


class Observer:
    """Hears of each step of a run. A resumed run goes through all of its steps again."""

    def began(self, task: BaseTask) -> None:
        """Take the run's task, before anything else."""

    def planned(self, plans: Sequence[Plan]) -> None:
        """Take the plans of the first stage and of any extensions, at first and if they change."""

    def proposed(self, candidate: int, meta_gen: int, schedule: Schedule) -> None:
        """Take a new candidate."""

    def replied(self, number: int, exchange: Exchange) -> None:
        """Take a language model's reply, which may be from the store."""

    def trained(self, finished: Finished, recalled: bool) -> None:
        """Take trainings, which may be from the store. Those of a round arrive in any order."""

    def searched(self, stats: MetaGenStats, seconds: float) -> None:
        """Take a finished meta-generation, and its wall time."""

    def concluded(self, stage: int, conclusion: Conclusion) -> None:
        """Take the end of a stage."""
