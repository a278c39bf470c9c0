"""Controllers and the baseline on shared seeds, with the hopeless dropped between rounds."""

import math
from collections.abc import Mapping, Sequence

from rewardsmith.evidence import n_failures, objectives
from rewardsmith.trial import Lab, Schedule, Training

BASELINE = 0


def mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)  # fsum is exact, so the same in every Python


class Race:
    """Each candidate has trained on the first so many of ``seeds``, and the baseline on all."""

    def __init__(self, lab: Lab, baseline: Schedule, entrants: Mapping[int, Schedule]) -> None:
        self._lab = lab
        self._schedules = {BASELINE: baseline, **entrants}
        self._objectives: dict[int, list[float]] = {}
        self.trainings: dict[int, list[Training]] = {each: [] for each in self._schedules}
        self.seeds: list[int] = []
        self.ranking = list(entrants)  # best first

    def run_round(self, n_controllers: int, seeds: Sequence[int]) -> None:
        """Train the leaders and the baseline on more seeds, and rank the leaders anew."""
        leaders = self.ranking[:n_controllers]
        field = {each: self._schedules[each] for each in [BASELINE, *leaders]}
        for candidate, trainings in self._lab.cross("search", field, seeds).items():
            self.trainings[candidate] += trainings
        self.seeds += seeds
        filled = objectives(list(self.trainings.values()), self._lab.task.sign)
        self._objectives = dict(zip(self.trainings, filled, strict=True))
        # The sort is stable, so a tie goes to whoever was ahead, or entered first.
        self.ranking[:n_controllers] = sorted(
            leaders, key=lambda each: (n_failures(self.trainings[each]), -self.margin(each))
        )

    def fitness(self, candidate: int) -> float:
        return mean(self._objectives[candidate])

    def margin(self, candidate: int) -> float:
        """Return the gain over the baseline, on the seeds that this candidate ran."""
        paired = mean(self._objectives[BASELINE][: len(self.trainings[candidate])])
        return self._lab.task.sign * (self.fitness(candidate) - paired) + 0.0

    def n_clears(self, candidate: int) -> int:
        return sum(each.first_clear is not None for each in self.trainings[candidate])

    @property
    def rewards_mattered(self) -> bool:
        """Whether any controller's scores differed from the baseline's."""
        return any(
            ours.scores != theirs.scores
            for trainings in self.trainings.values()
            for ours, theirs in zip(trainings, self.trainings[BASELINE], strict=False)
        )
