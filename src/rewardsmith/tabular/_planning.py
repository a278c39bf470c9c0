"""Value iteration: the exact answer that a learner is measured against."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks

from ._conversion import WorldLike, as_table
from ._kernel import native
from ._world import Doubles

# Both are shares of the largest value.
SETTLED = 1e-14
TIED = 1e-11

MIN_SWEEPS, MAX_SWEEPS = 2000, 2_000_000
PATIENCE = 2_000_000_000  # transitions swept before giving up, within those bounds


@dataclass(frozen=True, eq=False)
class Solution:
    """A world's optimal values.

    Attributes:
        q: The return of each state and action, when all later actions are optimal.
    """

    q: Doubles

    @property
    def values(self) -> Doubles:
        """The optimal return from each state."""
        return np.asarray(self.q.max(axis=1))

    @property
    def optimal(self) -> NDArray[np.bool_]:
        """Whether each action is optimal in each state. Several may be."""
        return self.q >= self.values[:, None] - TIED * float(abs(self.q).max())

    def changed_states(self, other: Solution) -> list[int]:
        """Return the states whose optimal actions are not the same in another solution."""
        if self.q.shape != other.q.shape:
            raise ValueError(f"the solutions have the shapes {self.q.shape} and {other.q.shape}")
        return np.flatnonzero((self.optimal != other.optimal).any(axis=1)).tolist()


def value_iteration(world: WorldLike, discount_factor: float = 0.99) -> Solution:
    """Solve a world. A time limit plays no part, since truncated episodes bootstrap.

    Raises:
        ValueError: The values do not settle. Without a discount, they need not unless every cycle
            is costly and every state can reach an end.
    """
    table = as_table(world)
    discount = _checks.finite("discount_factor", discount_factor, 0, 1)
    kept = discount * ~table.terminated
    rewards, values = table.expectation(table.reward), np.zeros(table.n_states)
    n_sweeps = min(max(PATIENCE // len(table.state), MIN_SWEEPS), MAX_SWEEPS)
    rows = table.first, rewards.ravel(), table.probability * kept, table.next_state
    if not native.iterate_values(table.n_actions, *rows, SETTLED, n_sweeps, values):
        raise ValueError(
            f"the values did not settle in {n_sweeps:,} sweeps: some cycle pays, or cannot be "
            f"left; use a discount_factor below {discount_factor}"
        )
    return Solution(rewards + table.expectation(kept * values[table.next_state]))
