"""How the layers above hear what a search does."""

from collections.abc import Sequence
from typing import TypeAlias

from rewardsmith.trial import Controller, Listener

from ._plan import Plan
from ._records import Conclusion, MetaGenStats

Timetable: TypeAlias = tuple[tuple[float, ...], ...]


class Observer(Listener):
    """Hears of each step of a run. A resumed run goes through all of its steps again."""

    def planned(self, plans: Sequence[Plan]) -> None:
        """Take the plans of the first stage and of any extensions, before all else."""

    def recall_timetable(self, candidate: int) -> Timetable:
        """Return what an earlier attempt at the same run proposed under this number, if any."""
        return ()

    def proposed(self, candidate: int, meta_gen: int, controller: Controller) -> None:
        """Take a new controller, before it is trained."""

    def searched(self, stats: MetaGenStats, seconds: float) -> None:
        """Take a finished meta-generation, and its wall time."""

    def concluded(self, stage: int, conclusion: Conclusion) -> None:
        """Take the end of a stage."""
