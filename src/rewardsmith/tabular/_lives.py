"""Learners inside the kernel, and the settings by which they learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks

from ._kernel import Sampler, native
from ._world import MAX_REWARD, MAX_STEPS, Doubles, TabularWorld

TABULAR_VERSION = 1  # rises whenever a seed would give another Q-table
RATES = ("learning_rate", "discount_factor", "epsilon")  # the settings that may change in a life


@dataclass(frozen=True, kw_only=True)
class Learning:
    """How a life learns. ``train_q_learning`` explains the fields that it shares.

    Attributes:
        on_policy: Sarsa if true, and Q-learning if not.
        initial_spread: Q starts uniform within plus and minus this.
        continuing: After ``max_steps``, the next episode goes on from the same state.
    """

    on_policy: bool = False
    learning_rate: float
    discount_factor: float
    epsilon: float
    max_epsilon: float
    min_epsilon: float
    decay_rate: float = 0.0
    initial_spread: float = 0.0
    max_steps: int
    continuing: bool = False

    def __post_init__(self) -> None:
        for name in ("learning_rate", "discount_factor", "epsilon", "max_epsilon"):
            _checks.finite(name, getattr(self, name), 0, 1)
        _checks.finite("min_epsilon", self.min_epsilon, 0, self.max_epsilon)
        _checks.finite("decay_rate", self.decay_rate, 0, 1e6)
        _checks.finite("initial_spread", self.initial_spread, 0, MAX_REWARD)
        _checks.whole("max_steps", self.max_steps, 1, MAX_STEPS)


def make_sampler(world: TabularWorld, kinds: NDArray[np.integer]) -> Sampler:
    """Ready a world for the kernel. Transitions of one kind are paid alike and counted together."""
    starts = np.flatnonzero(world.start)
    total = len(world.state)
    arrivals = np.where(world.terminated, world.n_states, world.next_state)
    return Sampler(
        world.n_actions,
        np.append(world.first, [total] * world.n_actions + [total + len(starts)]).astype(np.int32),
        np.append(world.probability, world.start[starts]),
        np.append(arrivals, starts).astype(np.int32),
        np.append(kinds + 1, np.zeros_like(starts)).astype(np.int32),
    )


class Lives:
    """Learners that advance together, each with its own world and seed and unmoved by the others.

    Attributes:
        q: Their Q-tables as they stand, as [life, state, action].
    """

    def __init__(
        self,
        samplers: Sequence[Sampler],
        seeds: Sequence[int],
        learning: Learning,
        episodes_per_generation: int,
    ) -> None:
        padded = np.zeros((len(seeds), samplers[0].n_states + 2, samplers[0].n_actions))
        self.q: Doubles = padded[:, :-2]
        self._native = native.Lives(
            tuple(samplers), list(seeds), vars(learning), episodes_per_generation, padded
        )

    def set_rates(self, rates: Doubles) -> None:
        """Learn on with [life, one of ``RATES``], each from 0 to 1. Epsilon then stops decaying."""
        self._native.set_rates(rates)

    def copy(self, target: int, others: Lives, source: int, seed: int) -> None:
        """Make a life what one of ``others`` in the same world is, but for its seed."""
        self._native.copy(target, others._native, source, seed)

    def advance(self, payoffs: Doubles, n_generations: int) -> NDArray[np.int64]:
        """Learn from ``payoffs[life, kind]``, and return the steps as [life, generation, kind]."""
        n_lives, n_kinds = payoffs.shape
        padded = np.zeros((n_lives, 1 + n_kinds))  # the kernel's kind 0 is the draw of a start
        padded[:, 1:] = payoffs
        tallies = np.zeros((n_lives, n_generations, 1 + n_kinds), np.int64)
        self._native.advance(padded, tallies)
        return tallies[:, :, 1:]
