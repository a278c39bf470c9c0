"""The trainings that show a result: the controller's and the baseline's, seed by seed."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from rewardsmith.search import Conclusion
from rewardsmith.tasks import TrialResult

from ._format import Entry


class PairedResults(NamedTuple):
    """Both sides on the test seeds; in a smoke run, on the search seeds that they shared."""

    seeds: list[int]
    controller: list[TrialResult]
    baseline: list[TrialResult]

    @classmethod
    def among(cls, entries: Iterable[Entry], end: Conclusion) -> Self:
        """Pick them out of one stage's trainings, which come in the order of their numbers."""
        phase = "test" if end.verdict else "search"
        found: dict[int, dict[int, TrialResult]] = {end.candidate: {}, 0: {}}
        for entry in entries:
            if entry.phase == phase and entry.candidate in found:
                found[entry.candidate][entry.seed] = entry.training
        ours, theirs = found[end.candidate], found[0]
        seeds = [seed for seed in ours if seed in theirs and (end.candidate or not end.verdict)]
        return cls(seeds, [ours[seed] for seed in seeds], [theirs[seed] for seed in seeds])
