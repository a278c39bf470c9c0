from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Sampler:
    def __init__(
        self,
        n_actions: int,
        first: NDArray[np.int32],
        probabilities: NDArray[np.float64],
        states: NDArray[np.int32],
        kinds: NDArray[np.int32],
    ) -> None:
        """Take a row of outcomes for each state and action, empty ones for the end, and starts.

        Row ``r`` is ``first[r]:first[r + 1]`` of the other arrays. State ``n_states`` is the end.
        """
    @property
    def n_states(self) -> int: ...
    @property
    def n_actions(self) -> int: ...
    @property
    def n_kinds(self) -> int: ...

class Lives:
    def __init__(
        self,
        samplers: tuple[Sampler, ...],
        seeds: list[int],
        learning: Mapping[str, Any],
        episodes_per_generation: int,
        q: NDArray[np.float64],
    ) -> None:
        """Begin one life for each sampler and seed. ``q`` is zeros, and has 2 extra states."""
    def set_rates(self, rates: NDArray[np.float64]) -> None: ...
    def copy(self, target: int, others: Lives, source: int, seed: int) -> None: ...
    def advance(self, payoffs: NDArray[np.float64], tallies: NDArray[np.int64]) -> None:
        """Learn from ``payoffs[life, kind]``; add steps to ``tallies[life, generation, kind]``."""

def iterate_values(
    n_actions: int,
    first: NDArray[np.int32],
    rewards: NDArray[np.float64],
    weights: NDArray[np.float64],
    states: NDArray[np.int32],
    tolerance: float,
    max_sweeps: int,
    values: NDArray[np.float64],
) -> bool:
    """Sweep ``values`` until none moves by more than ``tolerance`` of the largest. Say if so.

    ``first`` and ``rewards`` are by state and action; ``weights`` and ``states`` by transition.
    """
