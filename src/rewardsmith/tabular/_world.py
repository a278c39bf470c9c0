"""A world given whole, as a table of its transitions."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rewardsmith import _checks

MAX_TRANSITIONS = 50_000_000
MAX_ACTIONS = 256  # as in the kernel
MAX_REWARD = 1e100
MAX_STEPS = 2**31 - 1
TOLERANCE = 1e-6  # of a sum of probabilities; enough for ones that were float32

Doubles = NDArray[np.float64]
Indices = NDArray[np.int32]


@dataclass(frozen=True, eq=False, repr=False, init=False)
class TabularWorld:
    """A finite Markov decision process, with one entry in each array for each transition.

    Taking ``action[i]`` in ``state[i]`` leads with ``probability[i]`` to ``next_state[i]``, pays
    ``reward[i]``, and ends the episode if ``terminated[i]``. The arguments are broadcast against
    each other. They are kept read-only, in order of state and action, less those of probability 0.

    Attributes:
        start: The probability of starting in each state. Its length is the number of states.
        time_limit: The steps after which an episode is truncated, if the world has such a limit.

    Raises:
        ValueError: A value is out of range, or some state and action's probabilities do not sum
            to 1.
    """

    state: Indices
    action: Indices
    next_state: Indices
    probability: Doubles
    reward: Doubles
    terminated: NDArray[np.bool_]
    start: Doubles
    time_limit: int | None

    def __init__(
        self,
        *,
        state: ArrayLike,
        action: ArrayLike,
        next_state: ArrayLike,
        probability: ArrayLike = 1.0,
        reward: ArrayLike = 0.0,
        terminated: ArrayLike = False,
        start: ArrayLike,
        time_limit: int | None = None,
    ) -> None:
        start = numbers("start", start, 0, 1 + TOLERANCE).astype(np.float64)
        if start.ndim != 1 or abs(start.sum() - 1) > TOLERANCE:
            raise ValueError("start must give each state a probability, and they must sum to 1")
        if time_limit is not None:
            time_limit = _checks.whole("time_limit", time_limit, 1, MAX_STEPS)
        columns = _in_order(
            state=_indices("state", state, len(start)),
            action=_indices("action", action, min(MAX_ACTIONS, MAX_TRANSITIONS // len(start))),
            next_state=_indices("next_state", next_state, len(start)),
            probability=numbers("probability", probability, 0, 1 + TOLERANCE).astype(np.float64),
            reward=numbers("reward", reward).astype(np.float64),
            terminated=numbers("terminated", terminated, 0, 1).astype(np.bool_),
        )
        for array in (*columns.values(), start):
            array.setflags(write=False)
        vars(self).update(columns, start=start, time_limit=time_limit)
        totals = self.expectation(1.0)
        for at, act in np.argwhere(abs(totals - 1) > TOLERANCE)[:1]:
            raise ValueError(
                f"the probabilities of action {act} in state {at} sum to {totals[at, act]:g}, not 1"
            )

    def __repr__(self) -> str:
        sizes = f"{self.n_states} states, {self.n_actions} actions, {len(self.state)} transitions"
        return f"<TabularWorld: {sizes}>"

    @property
    def n_states(self) -> int:
        """The number of states, which count from 0."""
        return len(self.start)

    @cached_property
    def n_actions(self) -> int:
        """The number of actions, which is the same in every state."""
        return int(self.action.max(initial=0)) + 1

    @cached_property
    def pair(self) -> NDArray[np.intp]:
        """Each transition's place in a flattened Q-table."""
        return self.state.astype(np.intp) * self.n_actions + self.action

    @cached_property
    def first(self) -> Indices:
        """Where each pair's transitions begin, and last, how many there are."""
        n_pairs = self.n_states * self.n_actions
        return np.searchsorted(self.pair, np.arange(n_pairs + 1)).astype(np.int32)

    def expectation(self, amount: NDArray[Any] | float) -> Doubles:
        """Return the expectation, by state and action, of an amount given by transition."""
        sums = np.bincount(self.pair, self.probability * amount, self.n_states * self.n_actions)
        return np.asarray(sums, np.float64).reshape(self.n_states, self.n_actions)

    def with_reward(self, reward: ArrayLike) -> Self:
        """Return the same world with another reward for each transition."""
        return replace(self, reward=np.asarray(reward))


def numbers(
    name: str, given: ArrayLike, low: float = -MAX_REWARD, high: float = MAX_REWARD
) -> NDArray[Any]:
    """Return a user's array, checked to hold only numbers within the bounds."""
    array = np.asarray(given)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be an array of numbers, not of {array.dtype}")
    for extreme in (array.min(), array.max()) if array.size else ():
        _checks.finite(f"each value of {name}", float(extreme), low, high)
    return array


def _indices(name: str, given: ArrayLike, count: int) -> Indices:
    array = numbers(name, given, 0, count - 1)
    if not np.array_equal(whole := array.astype(np.int32), array):
        raise ValueError(f"{name} must hold whole numbers")
    return whole


def _in_order(**columns: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Return the possible transitions as flat arrays, sorted by state and then by action."""
    try:
        spread = dict(zip(columns, np.broadcast_arrays(*columns.values()), strict=True))
    except ValueError:
        shapes = ", ".join(f"{name} {each.shape}" for name, each in columns.items())
        raise ValueError(f"the shapes of the transitions' arrays do not agree: {shapes}") from None
    _checks.whole("the number of transitions", spread["state"].size, 1, MAX_TRANSITIONS)
    possible = spread["probability"] > 0
    order = np.lexsort((spread["action"][possible], spread["state"][possible]))
    return {name: each[possible][order] for name, each in spread.items()}
