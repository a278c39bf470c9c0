"""From a level to the table that the rules read (see ``kernels.portable.skyline_table``)."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rewardsmith.kernels.portable import skyline_rules as rules
from rewardsmith.kernels.portable import skyline_table as layout

from ._level import CHECKPOINT, EMPTY, GOAL, PLATFORM, SOLID, SPIKES, TILE_PX, Level
from ._patrols import patrols

Grid = NDArray[np.bool_]
Words = NDArray[np.int32]

SKY_ROWS = 2  # added above the level, so that the table's top row touches nothing
PIT_ROWS = 2  # and below it: a runner dies halfway down the last
ENEMY_SIGHT = 5  # columns
OUT_OF_SIGHT = 16  # tiles; no field holds as many


def pack(field: int, values: NDArray[np.generic] | int) -> Words:
    """Place values in a field, holding those that do not fit at all ones."""
    held = np.minimum(np.asarray(values, dtype=np.int32), (1 << (field & 31)) - 1)
    return np.asarray(held << (field >> 5), dtype=np.int32)


def shifted(grid: NDArray[Any], down: int, right: int, outside: bool = False) -> NDArray[Any]:
    """Return, for each cell, the cell so many rows down and columns right of it."""
    top, left = abs(down), abs(right)
    n_rows, n_columns = grid.shape
    padded = np.full((n_rows + 2 * top, n_columns + 2 * left), outside, grid.dtype)
    padded[:, left : left + n_columns] = False
    padded[top : top + n_rows, left : left + n_columns] = grid
    return padded[top + down :, left + right :][:n_rows, :n_columns]


def distance(grid: Grid, down: int, right: int) -> Words:
    """Return the steps from each cell to the next marked one in a direction."""
    nearness = shifted(grid, down, right) * np.int8(OUT_OF_SIGHT - 1)
    for step in 1, 2, 4, 8:  # each doubles the range of sight
        nearness = np.maximum(nearness, shifted(nearness, step * down, step * right) - step)
    return np.asarray(OUT_OF_SIGHT - nearness, dtype=np.int32)


def neighbours(grid: Grid, outside: bool = False) -> Words:
    """Return each cell's 3 x 3 map."""
    bits = np.zeros(grid.shape, dtype=np.int16)
    for bit in range(9):
        bits |= shifted(grid, bit // 3 - 1, bit % 3 - 1, outside) * np.int16(1 << bit)
    return bits.astype(np.int32)


def look_up(grid: NDArray[np.generic], right: Words) -> Words:
    """Return, for each cell, the value so many columns to its right; the last, past the edge."""
    columns = np.minimum(np.arange(grid.shape[1]) + right, grid.shape[1] - 1)
    return np.take_along_axis(grid, columns, axis=1).astype(np.int32)


def drops(solid: Grid, floor: Grid, spikes: Grid) -> tuple[Grid, Grid]:
    """Return the cells from which a straight drop ends in a pit, and those where on spikes."""
    pit, spiked = np.ones_like(solid), np.zeros_like(solid)
    for row in range(len(solid) - 2, -1, -1):
        open_below = ~floor[row + 1] & ~solid[row]
        pit[row] = pit[row + 1] & open_below & ~spikes[row]
        spiked[row] = spiked[row + 1] & open_below | spikes[row]
    return pit, spiked


def terrain_words(tiles: NDArray[np.str_]) -> tuple[Words, Words]:
    """Return the contact and sight words of each cell."""
    codes = tiles.view(np.uint32)  # which compare many times faster than strings
    solid, spikes = codes == ord(SOLID), codes == ord(SPIKES)
    floor = solid | (codes == ord(PLATFORM))
    pit, spiked = drops(solid, floor, spikes)
    danger = pit | spiked
    contact = (
        pack(layout.SOLID_MAP, neighbours(solid, outside=True))
        | pack(layout.FLOOR_MAP, neighbours(floor))
        | pack(layout.SPIKE_MAP, neighbours(spikes))
        | pack(layout.ROOF, distance(solid, -1, 0))
        | pack(layout.DANGER_BELOW, danger)
    )
    wall = distance(solid, 0, 1)
    standing_room = shifted(floor, 1, 0) & ~solid & ~spikes
    ledge = shifted(standing_room, -1, 0) | shifted(standing_room, -2, 0)
    ledge |= shifted(standing_room, -3, 0)
    sight = (
        pack(layout.WALL, wall)
        | pack(layout.WALL_HEIGHT, look_up(distance(~solid, -1, 0), wall) * (wall <= 4))
        | pack(layout.PIT, distance(pit, 0, 1))
        | pack(layout.SPIKES, distance(spiked, 0, 1))
        | pack(layout.FAR_SIDE, distance(~danger & shifted(danger, 0, -1), 0, 1))
        | pack(layout.FLOOR, distance(floor, 1, 0))
        | pack(layout.LEDGE, distance(ledge, 0, 1))
        | pack(layout.CHECKPOINTS, (codes == ord(CHECKPOINT)).any(axis=0).cumsum())
    )
    return contact, sight


def enemy_words(level: Level, shape: tuple[int, ...]) -> Words:
    """Give each cell the patrol that can touch it, or else the nearest one in sight."""
    words = np.zeros(shape, dtype=np.int32)
    nearest = np.full(shape, OUT_OF_SIGHT)
    for row, left, right in patrols(level):
        row += SKY_ROWS
        top, first = max(row - 3, 1), max(left - ENEMY_SIGHT, 0)
        rows, columns = np.ogrid[top : row + 2, first : min(right + ENEMY_SIGHT + 1, shape[1])]
        apart = np.maximum(np.maximum(left - columns, columns - right), abs(rows - row))
        span = right - left
        word = (
            pack(layout.PATROL_COLUMN, left - columns + layout.PATROL_COLUMN_ZERO)
            | pack(layout.PATROL_ROW, row - rows + layout.PATROL_ROW_ZERO)
            | pack(layout.PATROL_SPAN, span)
            | pack(layout.PATROL_RATE, 0x8000 // (TILE_PX * max(span, 1)))  # a pixel a tick
            | pack(layout.PATROL_PHASE, left * 97 % 256)  # neighbours are out of step
            | pack(layout.PATROL_PRESENT, 1)
        )
        closer = apart <= nearest[rows, columns]
        words[rows, columns] = np.where(closer, word, words[rows, columns])
        nearest[rows, columns] = np.minimum(apart, nearest[rows, columns])
    return words


def make_table(level: Level) -> Words:
    tiles = np.pad(level.tiles, ((SKY_ROWS, PIT_ROWS), (0, 0)), constant_values=EMPTY)
    spawns = [
        (
            column * layout.TILE + layout.TILE // 2,
            (row + SKY_ROWS + 1) * layout.TILE - rules.HALF_HEIGHT,
        )
        for column, row in level.spawns
    ]
    header = np.empty(layout.SPAWNS + 2 * len(spawns), dtype=np.int32)
    header[layout.N_ROWS] = len(tiles)
    header[layout.CELLS] = len(header)
    header[layout.RUN_SPEED] = int(level.speed * layout.PIXEL)
    # Summed tick by tick, a jump at speed v rises v * (v + gravity) / (2 * gravity).
    rise = int(2 * rules.RISE_GRAVITY * level.jump * layout.TILE)
    header[layout.JUMP_SPEED] = math.isqrt(rise) - rules.RISE_GRAVITY // 2
    header[layout.GOAL_X] = level.find(GOAL)[0][0] * layout.TILE + layout.TILE // 2
    header[layout.TICK_CAP] = level.tick_cap
    header[layout.SPAWNS :] = np.ravel(spawns)
    words = *terrain_words(tiles), enemy_words(level, tiles.shape), np.zeros(tiles.shape, np.int32)
    return np.concatenate([header, np.stack([each.T for each in words], axis=-1).ravel()])
