from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

class Grid(TypedDict):
    shift: int
    speeds: int
    phases: int
    stride: int
    careful: bool

class Search:
    def __init__(self, table: NDArray[np.int32], grid: Grid, greed: int) -> None:
        """Begin at the start. ``greed`` weighs the way still to go against the ticks spent."""
    @property
    def n_states(self) -> int: ...
    @property
    def cleared(self) -> bool: ...
    @property
    def met_tick_cap(self) -> bool: ...
    @property
    def is_drained(self) -> bool: ...
    @property
    def furthest_column(self) -> int: ...
    def run(self, max_states: int) -> None:
        """Search until the level is cleared, no state waits, or so many have been found."""
    def refine(self, first: int, last: int, grid: Grid) -> None:
        """Search these columns again on a grid, where it is finer than the one that they have."""
    def route(self) -> list[int]:
        """Return each tick's action on the way to the furthest state."""
