"""A quick look over all of a run's trainings, to pick the few that are worth reading in full."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from rewardsmith.execution import BASELINE
from rewardsmith.tasks import TrialResult

from ._format import Entry
from ._reader import Run

MAX_BASELINES = 20
MAX_REPEATS = 12  # of one candidate, whose test would otherwise crowd out the search
MAX_ON_A_SEED = 16


class _Objective(msgspec.Struct, gc=False):
    objective: float | None


class Brief(msgspec.Struct, gc=False):
    """An ``Entry`` with nothing of its training but the objective."""

    phase: str
    candidate: int
    seed: int
    training: _Objective


class Survey:
    """Use it while the run is open.

    Attributes:
        briefs: Every training so far, by its number.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self.briefs = dict(run.records("trainings", Brief))

    def entries(self, numbers: Iterable[int]) -> list[Entry]:
        return [entry for x in numbers for _, entry in self._run.trainings(x, x + 1)]

    def baselines(self) -> list[TrialResult]:
        """Return the latest trainings on the hand-tuned rewards, each on a seed of its own."""
        by_seed = {x.seed: number for number, x in self.briefs.items() if x.candidate == BASELINE}
        return [each.training for each in self.entries([*by_seed.values()][-MAX_BASELINES:])]

    def best(self) -> Entry | None:
        """Return the training with the best objective, of a candidate or the baseline."""
        objectives = {
            number: objective
            for number, each in self.briefs.items()
            if (objective := each.training.objective) is not None and each.candidate >= BASELINE
        }
        better = max if self._run.settings.task.direction == "max" else min
        return (
            self.entries([better(objectives, key=objectives.__getitem__)])[0]
            if objectives
            else None
        )

    def sample(self, limit: int) -> list[Entry]:
        """Return trainings from all through the run, several to a seed so that its luck shows.

        A pilot's repeat is left out if it came out the same, since it is no new observation.
        """
        by_seed: dict[int, list[int]] = defaultdict(list)
        seen: dict[int, set[tuple[int, float | None]]] = defaultdict(set)
        is_crowded = len(self.briefs) > limit
        for number, each in self.briefs.items():
            own, outcome = seen[each.candidate], (each.seed, each.training.objective)
            is_spare = is_crowded and each.phase != "search" and len(own) >= MAX_REPEATS
            if outcome not in own and not is_spare:
                own.add(outcome)
                by_seed[each.seed].append(number)
        groups = list(by_seed.values())
        if sum(map(len, groups)) > limit:
            size = max(MAX_ON_A_SEED, limit // len(groups))
            groups = [evenly(each, size) for each in groups]
            # A seed's first round has the most varied candidates, and is the largest group.
            largest = sorted(groups, key=len, reverse=True)
            full = [each for each in largest if len(each) == len(largest[0])]
            groups = evenly(full, limit // len(full[0])) + largest[len(full) :]
        return self.entries(sorted([number for each in groups for number in each][:limit]))


def evenly[T](items: Sequence[T], count: int) -> list[T]:
    """Return at most so many, evenly spread from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[round(at * (len(items) - 1) / max(count - 1, 1))] for at in range(count)]
