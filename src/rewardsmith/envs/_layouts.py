"""A tabular task's worlds, and how a program of their signals is paid at the kernel's speed.

The kernel pays each kind of transition from a table. A program only needs finer kinds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from rewardsmith.tabular import Doubles, Sampler, TabularWorld, make_sampler
from rewardsmith.tasks import Bonus


@dataclass(frozen=True, eq=False)
class Layout:
    """A world, with the kind of each of its transitions and the signals of each of its states."""

    world: TabularWorld
    kinds: NDArray[np.integer]
    signals: Mapping[str, NDArray[np.number]]

    @cached_property
    def sampler(self) -> Sampler:
        return make_sampler(self.world, self.kinds)


class FineKinds:
    """The kinds of some layouts, split by the signals before a step and, for potentials, after it.

    Attributes:
        coarse: The task's own kind for each, in rising order.
    """

    def __init__(self, layouts: Sequence[Layout], signals: Sequence[str], with_after: bool) -> None:
        traits = []
        for layout in layouts:
            world, values = layout.world, np.column_stack([layout.signals[x] for x in signals])
            after = [values[world.next_state], world.terminated] * with_after
            traits.append(np.column_stack([layout.kinds, values[world.state], *after]))
        distinct, kinds = np.unique(np.vstack(traits).astype(float), axis=0, return_inverse=True)
        by_layout = np.split(kinds.ravel(), np.cumsum([len(each) for each in traits[:-1]]))
        self.samplers = list(
            map(make_sampler, (each.world for each in layouts), by_layout, strict=True)
        )
        self.coarse = distinct[:, 0].astype(np.intp)
        self._starts = np.flatnonzero(np.diff(self.coarse, prepend=-1))
        self._before = np.ascontiguousarray(distinct[:, 1 : 1 + len(signals)])
        self._after, self._ends = distinct[:, 1 + len(signals) : -1], distinct[:, -1]

    def payoffs(self, bonus: Bonus) -> Doubles:
        """Return what a program adds to each kind."""
        before = bonus.evaluator.of_rows(self._before)
        if bonus.gamma is None:
            return before
        return np.asarray(bonus.shaping(before, bonus.evaluator.of_rows(self._after), self._ends))

    def merged(self, tallies: NDArray[np.int64]) -> NDArray[np.int64]:
        """Turn [life, generation, fine kind] into [life, generation, kind]."""
        return np.add.reduceat(tallies, self._starts, axis=2)

    def sample(self, bonus: Bonus, usual: Doubles, tallies: NDArray[np.int64]) -> None:
        """Show a program's sample one life's steps, given as [generation, fine kind]."""
        if bonus.sample:
            met = np.flatnonzero(counts := tallies.sum(axis=0))
            bonus.sample.add(usual[met], self._before[met], counts[met])


fine_kinds = cache(FineKinds)
