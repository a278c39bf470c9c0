"""Potential-based shaping (Ng, Harada and Russell, 1999), which keeps the optimal policy."""

import numpy as np
from numpy.typing import ArrayLike

from rewardsmith import _checks

from ._conversion import WorldLike, as_table
from ._world import TabularWorld, numbers


def shape_rewards(
    world: WorldLike, potential: ArrayLike, discount_factor: float = 0.99
) -> TabularWorld:
    """Return the world with ``discount_factor * potential[s'] - potential[s]`` added to rewards.

    Args:
        potential: A number for each state. In a terminal state, it is taken as 0.
        discount_factor: The learner's own; with any other, the optimal policy may change.
    """
    table = as_table(world)
    discount = _checks.finite("discount_factor", discount_factor, 0, 1)
    given = numbers("potential", potential).astype(np.float64).ravel()
    if len(given) != table.n_states:
        raise ValueError(
            f"potential needs a number for each of {table.n_states} states, not {len(given)}"
        )
    leads_on = ~table.terminated | (table.next_state != table.state)
    levels = np.where(table.expectation(leads_on).any(axis=1), given, 0.0)
    after = np.where(table.terminated, 0.0, levels[table.next_state])
    return table.with_reward(table.reward + (discount * after - levels[table.state]))
