"""Candidates and the baseline on shared seeds, with the hopeless dropped between rounds."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple, Self

from rewardsmith.evidence import n_failures, objectives
from rewardsmith.execution import BASELINE, Job
from rewardsmith.schedules import Schedule

from ._context import Context, Results, Step
from ._plan import Rung


class Standings:
    """Each candidate has trained on the first so many of some seeds, and the baseline on all."""

    def __init__(self, results: Results, sign: int) -> None:
        self.results = results
        self._sign = sign
        self._objectives = dict(zip(results, objectives([*results.values()], sign), strict=True))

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
        return sorted(candidates, key=lambda x: (n_failures(self.results[x]), -self.margin(x)))

    def n_clears(self, candidate: int) -> int:
        return sum(each.first_clear is not None for each in self.results[candidate])


class Race(NamedTuple):
    """How the candidates of one meta-generation did.

    Attributes:
        rounds: Each round's own standings.
        overall: The entrants' standings over all the seeds that they ran.
        ranking: The entrants, best first. One that was dropped ranks below all that went on.
        challenger: If the incumbent joined the last round, the leader as that began, which was
            therefore not picked on its seeds.
    """

    entrants: Mapping[int, Schedule]
    seeds: Sequence[int]
    rounds: Sequence[Standings]
    overall: Standings
    ranking: Sequence[int]
    challenger: int | None = None

    @classmethod
    def of_one_round(
        cls, entrants: Mapping[int, Schedule], seeds: Sequence[int], standings: Standings
    ) -> Self:
        return cls(entrants, seeds, [standings], standings, standings.ranked(list(entrants)))


def run_race(
    context: Context,
    entrants: Mapping[int, Schedule],
    rungs: Sequence[Rung],
    seeds: Iterator[int],
    incumbent: Mapping[int, Schedule],
    next_seeds: Sequence[int] = (),
) -> Step[Race]:
    """Run a round for each rung. An ``incumbent`` joins the last without being ranked.

    The baseline opens every round whatever came before, so idle workers may begin it a round early.
    ``next_seeds`` open the next race, if one follows.
    """
    baseline, sign = context.task.baseline, context.task.sign
    drawn = [list(islice(seeds, each.seeds)) for each in rungs]
    ranking, rounds = list(entrants), []
    results: Results = {each: [] for each in (BASELINE, *entrants)}
    for number, (n_candidates, _) in enumerate(rungs, 1):
        leaders = ranking[:n_candidates]
        field = {BASELINE: baseline} | {each: entrants[each] for each in leaders}
        joined = {**field, **incumbent} if number == len(rungs) else field
        ahead = [Job("search", BASELINE, baseline, x) for x in [*drawn, next_seeds][number]]
        done = yield from context.train_each("search", joined, drawn[number - 1], ahead)
        rounds.append(Standings(done, sign))
        for each in field:
            results[each] += done[each]
        overall = Standings(results, sign)
        ranking[:n_candidates] = overall.ranked(leaders)
    all_seeds = [seed for each in drawn for seed in each]
    return Race(entrants, all_seeds, rounds, overall, ranking, leaders[0] if incumbent else None)
