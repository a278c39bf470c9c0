"""Who copies whom in population-based training, and which answers each member has had."""

from collections.abc import Sequence
from itertools import cycle
from statistics import fmean
from typing import NamedTuple

from rewardsmith.kernels import core
from rewardsmith.tasks import hash_seed

type Answers = tuple[tuple[float, ...], ...]  # a row for each segment
type Ranges = Sequence[tuple[float, float]]

FIRST_DEVIATION = 0.35  # of the answers, which run from -1 to 1
PERTURBATION = 0.2
REDRAW_ONE_IN = 4

DRAWING, CHOOSING, RESEEDING = range(3)  # the keys of the random streams


class Parent(NamedTuple):
    """The member to go on from; with a ``seed``, as its copy."""

    member: int
    seed: int | None


class Lineages:
    """Each member keeps an offset from ``centre`` until it is replaced by a copy of a better one.

    Attributes:
        answers: Each member's answers so far, which begin with those of its ancestors.
    """

    def __init__(self, centre: Answers, ranges: Ranges, population: int, seed: int) -> None:
        self._centre = centre
        self._ranges = ranges
        self._seed = seed
        self._row = 0
        # Members begin in mirrored pairs, so that without selection their mean is the centre.
        drawn = [self._draw(member // 2, FIRST_DEVIATION) for member in range(population)]
        self._offsets = [[-x for x in own] if at % 2 else own for at, own in enumerate(drawn)]
        self.answers: list[Answers] = [(self._next_row(each),) for each in self._offsets]

    def go_on(self, merits: Sequence[float | None]) -> list[Parent]:
        """Replace the worse half by copies of the best quarter, and give all a new row.

        A member whose merit is None is replaced too, unless that is so of them all.
        """
        self._row += 1
        count = len(merits)
        known = {member: merit for member, merit in enumerate(merits) if merit is not None}
        ranking = sorted(known, key=known.__getitem__, reverse=True)
        best = ranking[: max(count // 4, 1)]
        worst = [member for member in range(count) if member not in known]
        worst += reversed(ranking[-(-count // 2) :])
        parents = [Parent(member, None) for member in range(count)]
        for member, source in zip(worst, cycle(best), strict=False):
            if known.get(member) != known[source]:  # a tie is no reason to copy
                seed = hash_seed(self._seed, RESEEDING, self._row, member)
                parents[member] = Parent(source, seed)
                self._offsets[member] = self._explore(member, source)
        self.answers = [
            (*self.answers[parent.member], self._next_row(offsets))
            for parent, offsets in zip(parents, self._offsets, strict=True)
        ]
        return parents

    def _explore(self, member: int, source: int) -> list[float]:
        if hash_seed(self._seed, CHOOSING, self._row, member) % REDRAW_ONE_IN == 0:
            return self._draw(member, FIRST_DEVIATION)
        steps = self._draw(member, PERTURBATION)
        return [x + step for x, step in zip(self._offsets[source], steps, strict=True)]

    def _draw(self, member: int, deviation: float) -> list[float]:
        seed = core.hash_keys(self._seed, DRAWING, self._row, member)
        return [deviation * each for each in core.random_normals(seed, len(self._ranges))]

    def _next_row(self, offsets: Sequence[float]) -> tuple[float, ...]:
        columns = zip(self._centre[self._row], offsets, self._ranges, strict=True)
        return tuple(min(max(t + offset, low), high) + 0.0 for t, offset, (low, high) in columns)


def mean_answers(lineages: Sequence[Answers]) -> Answers:
    return tuple(tuple(map(fmean, zip(*rows, strict=True))) for rows in zip(*lineages, strict=True))
