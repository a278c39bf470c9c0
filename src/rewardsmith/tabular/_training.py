"""One tabular training, with the rewards that its world pays."""

from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from rewardsmith import _checks

from ._conversion import WorldLike, as_table
from ._kernel import Sampler
from ._lives import Learning, Lives, make_sampler
from ._world import MAX_STEPS, Doubles, TabularWorld

DEFAULT_MAX_STEPS = 100_000
MAX_EPISODES = 2**31 - 1

# Readying a small world takes as long as training in it, so that is done once.
_readied: WeakKeyDictionary[TabularWorld, tuple[Sampler, Doubles]] = WeakKeyDictionary()


def train_q_learning(
    world: WorldLike,
    total_episodes: int = 500,
    learning_rate: float = 0.1,
    discount_factor: float = 0.99,
    epsilon: float = 0.9,
    max_epsilon: float = 1.0,
    min_epsilon: float = 0.01,
    decay_rate: float = 0.005,
    *,
    seed: int = 7,
    max_steps: int | None = None,
    rule: Literal["q-learning", "sarsa"] = "q-learning",
) -> Doubles:
    """Learn from a Q-table of zeros, and return it as [state, action].

    Actions are epsilon-greedy, with ties broken at random. After each step,
    ``Q[s, a] += learning_rate * (r + discount_factor * max(Q[s']) - Q[s, a])``, where a state that
    terminates the episode is worth 0.

    Args:
        world: A ``GridWorld``, a ``TabularWorld``, or a Gymnasium environment with a table ``P``.
        epsilon: The probability of a random action in episode 0. After episode e, it is
            ``min_epsilon + (max_epsilon - min_epsilon) * exp(-decay_rate * e)``.
        seed: The same seed gives the same bytes on every machine.
        max_steps: Truncates an episode, whose last update still bootstraps. A world's own time
            limit does so too; with neither, the cap is 100,000.
        rule: With ``"sarsa"``, the value of the next action taken stands in for the maximum.

    Raises:
        ValueError: A setting is out of range, or the world has no sound table of transitions.
    """
    table = as_table(world)
    caps = [table.time_limit] if table.time_limit else []
    if max_steps is not None:
        caps.append(_checks.whole("max_steps", max_steps, 1, MAX_STEPS))
    learning = Learning(
        on_policy=_checks.choice("rule", rule, ("q-learning", "sarsa")) == "sarsa",
        learning_rate=learning_rate,
        discount_factor=discount_factor,
        epsilon=epsilon,
        max_epsilon=max_epsilon,
        min_epsilon=min_epsilon,
        decay_rate=decay_rate,
        max_steps=min(caps, default=DEFAULT_MAX_STEPS),
    )
    n_episodes = _checks.whole("total_episodes", total_episodes, 0, MAX_EPISODES)
    if table not in _readied:
        payoffs, kinds = np.unique(table.reward, return_inverse=True)
        _readied[table] = make_sampler(table, kinds), payoffs
    sampler, payoffs = _readied[table]
    lives = Lives([sampler], [_checks.seed(seed)], learning, n_episodes)
    if n_episodes:
        lives.advance(payoffs[None], 1)
    return lives.q[0, :, :]
