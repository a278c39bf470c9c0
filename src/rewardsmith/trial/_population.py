"""Trainings that go side by side, a period at a time, and may be copied over one another."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple, Protocol, TypeAlias

from msgspec import structs

from ._orders import Order
from ._steering import Schedule
from ._trial import Training


class Move(NamedTuple):
    """How a member goes on. With a ``seed`` it becomes a copy of ``source``, which has none."""

    source: int
    seed: int | None
    schedule: Schedule


# Takes each member's true objective so far, which is None where it has none.
Selection: TypeAlias = Callable[[Sequence[float | None]], Sequence[Move]]


class Members(Protocol):
    def advance(self, moves: Sequence[Move], until: int) -> Sequence[Training]:
        """Make the moves, train on, and return each lineage so far, with this stretch's ticks."""

    def close(self) -> None: ...


def train_population(
    members: Members,
    orders: Sequence[Order],
    generations: int,
    select: Selection,
    recalled: Mapping[int, Training],
) -> Iterator[tuple[int, Training]]:
    """Yield the trainings that are not recalled. The orders share one seed and one period.

    ``select`` is asked between periods. Of a recalled member it is told what was stored, so a run's
    choices always follow from its records.
    """
    stored = [recalled.get(order.number) for order in orders]
    if all(stored):
        for then in zip(*(each.standings for each in stored if each), strict=True):
            select(then)
        return

    period = orders[0].schedule.period
    moves: Sequence[Move] = [Move(at, None, order.schedule) for at, order in enumerate(orders)]
    standings: list[list[float | None]] = [[] for _ in orders]
    ticks, timed_out = [0] * len(orders), [False] * len(orders)
    with closing(members):
        for index, start in enumerate(range(0, generations, period)):
            trainings = members.advance(moves, min(start + period, generations))
            for at, training in enumerate(trainings):
                ticks[at] += training.ticks
                timed_out[at] |= training.timed_out
            if start + period < generations:
                for own, before, now in zip(standings, stored, trainings, strict=True):
                    own.append(before.standings[index] if before else now.objective)
                moves = select([own[-1] for own in standings])
    for at, order in enumerate(orders):
        if not stored[at]:
            place = {"ticks": ticks[at], "timed_out": timed_out[at], "standings": standings[at]}
            yield order.number, structs.replace(trainings[at], **place)
