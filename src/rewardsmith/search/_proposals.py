"""How a search tells its observers of new candidates, and learns of those that a run has stored."""

from collections.abc import Sequence
from typing import NamedTuple

from rewardsmith.trial import Controller

from ._observer import Observer, Timetable


class Proposals(NamedTuple):
    observers: Sequence[Observer]

    def announce(self, candidate: int, meta_gen: int, controller: Controller) -> None:
        for observer in self.observers:
            observer.proposed(candidate, meta_gen, controller)

    def recall(self, candidate: int) -> Timetable:
        """Return the candidate's timetable from an earlier attempt, or else an empty one."""
        return next(filter(None, (each.recall_timetable(candidate) for each in self.observers)), ())
