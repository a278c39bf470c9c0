"""Controllers and the baseline on shared seeds, with the hopeless dropped between rounds."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean

from rewardsmith.evidence import n_failures, objectives
from rewardsmith.trial import Job, Lab, Schedule, Training

from ._plan import Round

BASELINE = 0


class Standings:
    """Each candidate has trained on the first so many of some seeds, and the baseline on all."""

    def __init__(self, trainings: Mapping[int, list[Training]], sign: int) -> None:
        self.trainings = trainings
        self._sign = sign
        self._objectives = dict(
            zip(trainings, objectives([*trainings.values()], sign), strict=True)
        )

    def fitness(self, candidate: int) -> float:
        return fmean(self._objectives[candidate])

    def margins(self, candidate: int) -> list[float]:
        """Return the gain over the baseline on each seed that this candidate ran."""
        pairs = zip(self._objectives[candidate], self._objectives[BASELINE], strict=False)
        return [self._sign * (ours - theirs) for ours, theirs in pairs]

    def margin(self, candidate: int) -> float:
        return fmean(self.margins(candidate)) + 0.0

    def ranked(self, candidates: Sequence[int]) -> list[int]:
        """Return candidates of equally many seeds, best first. A tie keeps their order."""
        return sorted(candidates, key=lambda x: (n_failures(self.trainings[x]), -self.margin(x)))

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


class Race:
    """Rounds of trainings, each of which is one batch.

    Attributes:
        rounds: Each round's own standings.
        overall: The entrants' standings over all the seeds that they ran.
        ranking: The entrants, best first. One that was dropped ranks below all that went on.
        challenger: The leader as the last round began, which was therefore not picked on its seeds.
    """

    def __init__(
        self,
        lab: Lab,
        baseline: Schedule,
        entrants: Mapping[int, Schedule],
        rounds: Sequence[Round],
        seeds: Iterator[int],
        guests: Mapping[int, Schedule],
        next_seeds: Sequence[int] = (),
    ) -> None:
        """Run the race. ``guests`` join the last round without being ranked.

        The baseline opens every round whatever came before, so idle workers may begin it a round
        early. ``next_seeds`` open the next race, if one follows.
        """
        drawn = [list(islice(seeds, each.seeds)) for each in rounds]
        self.seeds = [seed for each in drawn for seed in each]
        self.rounds: list[Standings] = []
        self.entrants = list(entrants)
        self.ranking = list(entrants)
        trainings: dict[int, list[Training]] = {each: [] for each in (BASELINE, *entrants)}
        for number, (n_controllers, _) in enumerate(rounds, 1):
            leaders = self.ranking[:n_controllers]
            self.challenger = leaders[0]
            field = {BASELINE: baseline} | {each: entrants[each] for each in leaders}
            joined = {**field, **guests} if number == len(rounds) else field
            then = [Job("search", BASELINE, baseline, x) for x in [*drawn, next_seeds][number]]
            done = lab.cross("search", joined, drawn[number - 1], then)
            self.rounds.append(Standings(done, lab.task.sign))
            for each in field:
                trainings[each] += done[each]
            self.overall = Standings(trainings, lab.task.sign)
            self.ranking[:n_controllers] = self.overall.ranked(leaders)
