"""Where a level's enemies walk."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._level import ENEMY, PLATFORM, SOLID, SPIKES, Level

REACH = 2  # tiles to each side of an enemy's mark
ELBOW_ROOM = 3  # tiles between two patrols, so that no cell is within touch of both


class Patrol(NamedTuple):
    row: int
    left: int  # the first and last columns that the enemy visits
    right: int


def patrols(level: Level) -> list[Patrol]:
    """Return the enemies' patrols, from left to right."""
    return list(patrols_in(level.tiles).values())


def patrols_in(tiles: NDArray[np.str_]) -> dict[tuple[int, int], Patrol]:
    """Return the patrols of a grid, each under the (row, column) of its enemy's mark.

    An enemy turns at walls, edges and spikes, and short of its neighbours' patrols. One that is
    marked within two tiles of the one before it joins that one instead of getting a patrol.
    """
    walkable = ~np.isin(tiles, [SOLID, SPIKES])
    walkable[:-1] &= np.isin(tiles[1:], [SOLID, PLATFORM])
    walkable[-1] = False
    owner = np.zeros(tiles.shape, dtype=np.int32)  # the number of the patrol on a tile, from 1

    def claim(number: int, row: int, column: int) -> bool:
        top, left = max(row - ELBOW_ROOM + 1, 0), max(column - ELBOW_ROOM + 1, 0)
        near = owner[top : row + ELBOW_ROOM, left : column + ELBOW_ROOM]
        if ((near != 0) & (near != number)).any():
            return False
        owner[row, column] = number
        return True

    def walk(number: int, row: int, mark: int, step: int) -> int:
        for column in range(mark + step, mark + step * (REACH + 1), step):
            inside = 0 <= column < tiles.shape[1]
            if not (inside and walkable[row, column] and claim(number, row, column)):
                return column - step
        return mark + step * REACH

    marks = [
        (number, row, column)
        for number, (column, row) in enumerate(np.argwhere(tiles.T == ENEMY).tolist(), 1)
        if claim(number, row, column)
    ]
    return {mark[1:]: Patrol(mark[1], walk(*mark, -1), walk(*mark, 1)) for mark in marks}
