"""Trainings of two schedules on the same seeds."""

from collections.abc import Mapping, Sequence
from typing import Protocol

type Curve = Sequence[float | None]  # by generation; None where nothing was measured


class Scored(Protocol):
    """What the statistics read of a training. One that failed has no objective."""

    @property
    def objective(self) -> float | None: ...

    @property
    def scores(self) -> Curve: ...

    @property
    def successes(self) -> Sequence[float]: ...

    @property
    def guards(self) -> Mapping[str, float]: ...


def n_failures(trainings: Sequence[Scored]) -> int:
    return sum(each.objective is None for each in trainings)


def objectives(sides: Sequence[Sequence[Scored]], sign: int) -> list[list[float]]:
    """Return each side's objectives. A failed trial takes the worst finite one of any side."""
    finite = (each.objective for side in sides for each in side if each.objective is not None)
    worst = min(finite, key=lambda objective: sign * objective, default=0.0)
    return [
        [worst if each.objective is None else each.objective for each in side] for side in sides
    ]


class Pairs:
    """A schedule and its rival, seed by seed. A positive margin always favours the schedule.

    Attributes:
        n_won: The seeds on which the schedule did better, as it does if only its rival failed.
        n_lost: Those on which it did worse.
    """

    def __init__(self, schedule: Sequence[Scored], rival: Sequence[Scored], sign: int) -> None:
        self.sides = schedule, rival
        self.objectives = objectives(self.sides, sign)
        self.margins = [
            sign * (ours - theirs) for ours, theirs in zip(*self.objectives, strict=True)
        ]
        self.failures = [[each.objective is None for each in side] for side in self.sides]
        leads = [
            theirs - ours or margin
            for ours, theirs, margin in zip(*self.failures, self.margins, strict=True)
        ]
        self.n_won = sum(lead > 0 for lead in leads)
        self.n_lost = sum(lead < 0 for lead in leads)

    def __len__(self) -> int:
        return len(self.margins)

    @property
    def clears(self) -> list[list[bool]] | None:
        """Whether each training of each side cleared; None if the learner reports no successes."""
        if not any(each.successes for side in self.sides for each in side):
            return None
        return [[any(share > 0 for share in x.successes) for x in side] for side in self.sides]

    @property
    def differ(self) -> bool:
        """Whether the two sides' scores differ on any seed."""
        return any(ours.scores != theirs.scores for ours, theirs in zip(*self.sides, strict=True))
