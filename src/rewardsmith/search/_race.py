"""Controllers and the baseline on shared seeds, with the hopeless dropped between rounds."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean

from rewardsmith.evidence import n_failures, objectives
from rewardsmith.trial import Job, Lab, Schedule, Training

from ._plan import Round

BASELINE = 0


class Race:
    """Each candidate has trained on the first so many of ``seeds``, and the baseline on all."""

    def __init__(
        self,
        lab: Lab,
        baseline: Schedule,
        entrants: Mapping[int, Schedule],
        rounds: Sequence[Round],
        seeds: Iterator[int],
    ) -> None:
        """Run the race."""
        self._lab = lab
        self._schedules = {BASELINE: baseline, **entrants}
        self._objectives: dict[int, list[float]] = {}
        self.trainings: dict[int, list[Training]] = {each: [] for each in self._schedules}
        self.seeds = list(islice(seeds, sum(each.seeds for each in rounds)))
        self.ranking = list(entrants)  # best first
        n_seeds = 0
        for n_controllers, more in rounds:
            n_seeds += more
            self._run_round(n_controllers, n_seeds)

    def _run_round(self, n_controllers: int, n_seeds: int) -> None:
        """Bring the leaders up to so many seeds, and rank them anew."""
        leaders = self.ranking[:n_controllers]
        # The baseline runs all of its seeds at once, which leaves batches that split evenly.
        wanted = {BASELINE: len(self.seeds)} | dict.fromkeys(leaders, n_seeds)
        jobs = [
            Job("search", candidate, self._schedules[candidate], seed)
            for candidate, count in wanted.items()
            for seed in self.seeds[len(self.trainings[candidate]) : count]
        ]
        for job, training in zip(jobs, self._lab.run(jobs), strict=True):
            self.trainings[job.candidate].append(training)
        filled = objectives(list(self.trainings.values()), self._lab.task.sign)
        self._objectives = dict(zip(self.trainings, filled, strict=True))
        # The sort is stable, so a tie goes to whoever was ahead, or entered first.
        self.ranking[:n_controllers] = sorted(
            leaders, key=lambda each: (n_failures(self.trainings[each]), -self.margin(each))
        )

    def fitness(self, candidate: int) -> float:
        return fmean(self._objectives[candidate])

    def margin(self, candidate: int) -> float:
        """Return the gain over the baseline, on the seeds that this candidate ran."""
        paired = fmean(self._objectives[BASELINE][: len(self.trainings[candidate])])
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
