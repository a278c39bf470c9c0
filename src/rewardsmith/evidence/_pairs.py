"""Trainings of two schedules on the same seeds."""

from collections.abc import Sequence

from rewardsmith.trial import Training


def n_failures(trainings: Sequence[Training]) -> int:
    return sum(each.objective is None for each in trainings)


def objectives(sides: Sequence[Sequence[Training]], sign: int) -> list[list[float]]:
    """Return each side's objectives. A failed trial takes the worst finite one of any side."""
    finite = (each.objective for side in sides for each in side if each.objective is not None)
    worst = min(finite, key=lambda objective: sign * objective, default=0.0)
    return [
        [worst if each.objective is None else each.objective for each in side] for side in sides
    ]


class Pairs:
    """A schedule and its rival, seed by seed. A positive margin always favours the schedule."""

    def __init__(self, schedule: Sequence[Training], rival: Sequence[Training], sign: int) -> None:
        self.sides = schedule, rival
        self.objectives = objectives(self.sides, sign)
        self.margins = [
            sign * (ours - theirs) for ours, theirs in zip(*self.objectives, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.margins)

    @property
    def clears(self) -> list[list[bool]] | None:
        """Whether each training of each side cleared; None if the learner reports no successes."""
        if not any(each.successes for side in self.sides for each in side):
            return None
        return [[each.first_clear is not None for each in side] for side in self.sides]
