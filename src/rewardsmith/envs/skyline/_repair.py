"""Making a drawn grid playable: a start, a goal, checkpoints, and enemies that can walk.

The functions change the grid in place and return what they did, in words. Places count from 1.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ._level import (
    CHECKPOINT,
    CHECKPOINT_SPACING,
    EMPTY,
    ENEMY,
    GOAL,
    MAX_CHECKPOINTS,
    PLATFORM,
    SOLID,
    SPIKES,
    START,
)
from ._patrols import REACH, patrols_in
from ._table import Grid, shifted

Tiles = NDArray[np.str_]

LEEWAY = 6  # columns that a mark may move to find a better place
POCKET_COLUMNS = 16  # a sealed space narrower than this is no part of the way


def places(cells: Sequence[Sequence[int]]) -> str:
    """Name the first few of some (row, column) pairs."""
    named = [f"row {row + 1}, column {column + 1}" for row, column in cells[:8]]
    return "; ".join(named) + (f"; and {len(cells) - 8:,} more" if len(cells) > 8 else "")


def _cells(grid: Grid) -> list[list[int]]:
    """Return the (row, column) of each marked cell, from left to right."""
    return [[row, column] for column, row in np.argwhere(grid.T).tolist()]


def _tell(what: str, cells: Sequence[Sequence[int]]) -> list[str]:
    return [f"{what}: {places(cells)}."] if cells else []


def drop_enemies(tiles: Tiles) -> list[str]:
    """Let the enemies in mid-air fall to the floor under them."""
    support = np.isin(tiles, [SOLID, PLATFORM])
    dropped, lost = [], []
    for row, column in _cells((tiles == ENEMY) & ~shifted(support, 1, 0)):
        tiles[row, column] = EMPTY
        floors = np.flatnonzero(support[row:, column])
        if len(floors) and tiles[row + floors[0] - 1, column] in (EMPTY, ENEMY):
            tiles[row + floors[0] - 1, column] = ENEMY
            dropped.append((row, column))
        else:
            lost.append((row, column))
    return [
        *_tell("Enemies in mid-air were dropped to the floor", dropped),
        *_tell("Enemies in mid-air with nowhere to land were removed", lost),
    ]


def thin_enemies(tiles: Tiles) -> list[str]:
    """Remove the enemies that the game would merge into a neighbour."""
    crowded = tiles == ENEMY
    for row, mark in patrols_in(tiles):
        crowded[row, mark] = False
    tiles[crowded] = EMPTY
    return _tell("Enemies within two tiles of another were merged into it", _cells(crowded))


def trim_poles(tiles: Tiles) -> None:
    """Keep only the foot of a start, goal or checkpoint that is drawn several tiles tall."""
    for mark in (START, GOAL, CHECKPOINT):
        tiles[(tiles == mark) & shifted(tiles == mark, 1, 0)] = EMPTY


class Footholds:
    """The places where a mark could stand: in each column, the lowest that is not sealed in."""

    def __init__(self, tiles: Tiles) -> None:
        standing = shifted(np.isin(tiles, [SOLID, PLATFORM]), 1, 0) & (tiles == EMPTY)
        standing &= ~_pockets(tiles == SOLID)
        good = standing & shifted(standing, 0, -1) & shifted(standing, 0, 1)
        good &= ~shifted(np.isin(tiles, [SOLID, SPIKES]), -1, 0)
        for right in range(-REACH - 1, REACH + 2):
            good &= ~shifted(tiles == ENEMY, 0, right)
        self.rows = len(tiles) - 1 - standing[::-1].argmax(axis=0)
        self.columns = np.flatnonzero(standing.any(axis=0))
        self._is_good = good[self.rows, np.arange(tiles.shape[1])]

    def near(self, wanted: int, after: int, before: int, depth: int = 1) -> tuple[int, int] | None:
        """Return the (row, column) nearest a column; flat and out of harm's way if that is near.

        ``depth`` is how many columns it is worth going to stand one row lower, off a roof.
        """
        columns = self.columns[(after < self.columns) & (self.columns < before)]
        if not len(columns):
            return None
        costs = abs(columns - wanted) + LEEWAY * ~self._is_good[columns]
        column = int(columns[np.argmin(costs - depth * self.rows[columns])])
        return int(self.rows[column]), column


def _pockets(solid: Grid) -> Grid:
    from scipy import ndimage

    labels = np.zeros((len(solid) + 1, solid.shape[1]), dtype=np.int32)
    ndimage.label(np.pad(~solid, ((1, 0), (0, 0)), constant_values=True), output=labels)
    boxes = filter(None, ndimage.find_objects(labels))  # every label is in use
    widths = np.array([0] + [box[1].stop - box[1].start for box in boxes])
    return np.asarray(widths[labels[1:]] < min(POCKET_COLUMNS, solid.shape[1] // 2))


def place_marks(tiles: Tiles, add_checkpoints: bool) -> list[str]:
    """Place the start and the goal where there is none, and checkpoints if none is marked."""
    marked = {mark: np.flatnonzero((tiles == mark).any(axis=0)) for mark in (START, GOAL)}
    checkpoints = np.flatnonzero((tiles == CHECKPOINT).any(axis=0))
    if len(marked[START]) and len(marked[GOAL]) and not add_checkpoints:
        return []
    footholds, width = Footholds(tiles), tiles.shape[1]
    notes, ends = [], []
    for mark, what in (START, "start"), (GOAL, "goal"):
        if len(marked[mark]):
            ends.append(int(marked[mark][0]))
            continue
        if mark == START:
            spot = footholds.near(0, -1, min([width, *checkpoints, *marked[GOAL]]))
        else:
            spot = footholds.near(width, max([*ends, *checkpoints]), width)
        if spot is None:
            raise ValueError(f"no {what} is marked, and there is no floor to put one on")
        tiles[spot] = mark
        ends.append(spot[1])
        notes.append(f"No {what} is marked, so it was placed in {places([spot])}.")
    if not len(checkpoints):
        notes += _place_checkpoints(tiles, footholds, *ends)
    return notes


def _place_checkpoints(tiles: Tiles, footholds: Footholds, start: int, goal: int) -> list[str]:
    n_stretches = min(round((goal - start) / CHECKPOINT_SPACING), MAX_CHECKPOINTS + 1)
    spots = []
    for stretch in range(1, n_stretches):
        wanted = start + (goal - start) * stretch // n_stretches
        leeway = CHECKPOINT_SPACING // 3
        if spot := footholds.near(wanted, wanted - leeway, wanted + leeway, depth=3):
            tiles[spot] = CHECKPOINT
            spots.append(spot)
    return _tell("No checkpoint is marked, so they were placed in", spots)
