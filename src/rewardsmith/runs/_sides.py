"""The trainings that show a result: the controller's and the baseline's, seed by seed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from rewardsmith.search import Conclusion, Observer, Plan
from rewardsmith.trial import Job, Training

from ._format import Entry


class Sides(NamedTuple):
    """Both sides on the test seeds; in a smoke run, on the search seeds that they shared."""

    seeds: list[int]
    controller: list[Training]
    baseline: list[Training]

    @classmethod
    def among(cls, entries: Iterable[Entry], end: Conclusion) -> Self:
        """Pick them out of one stage's trainings, which come in the order of their numbers."""
        phase = "test" if end.verdict else "search"
        found: dict[int, dict[int, Training]] = {end.candidate: {}, 0: {}}
        for entry in entries:
            if entry.phase == phase and entry.candidate in found:
                found[entry.candidate][entry.seed] = entry.training
        ours, theirs = found[end.candidate], found[0]
        seeds = [seed for seed in ours if seed in theirs]
        return cls(seeds, [ours[seed] for seed in seeds], [theirs[seed] for seed in seeds])


class Keeper(Observer):
    """Holds on to the trainings that a result needs, for a run that has no folder."""

    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}

    def planned(self, plans: Sequence[Plan]) -> None:
        self._keeps_search = not plans[-1].test_seeds

    def trained(self, number: int, job: Job, training: Training, recalled: bool) -> None:
        if job.phase != "search" or self._keeps_search:
            self._entries[number] = Entry(job.phase, job.candidate, job.seed, training)

    @property
    def entries(self) -> list[Entry]:
        return [self._entries[number] for number in sorted(self._entries)]
