"""The parts of a level that never change: rooftops, platforms and spikes."""

from functools import cache
from itertools import product

from PIL import ImageDraw

from rewardsmith.kernels import core

from .._level import PLATFORM, SOLID, SPIKES, Level
from . import _art
from ._sprites import TILE, Ink, Sprite, blank

CHUNK_TILES = 16  # terrain is drawn in squares, as they come into view
CHUNK = CHUNK_TILES * TILE


@cache
def _wall(above: bool, below: bool, left: bool, right: bool, is_lit: bool) -> Sprite:
    """Return a solid tile. The first four say on which sides it meets another."""
    image = blank(TILE, TILE, Ink.WALL)
    draw = ImageDraw.Draw(image)
    last = TILE - 1
    if above:
        draw.rectangle((5, 3, 10, 9), Ink.LAMP if is_lit else Ink.BLACK)
    sides = (0, last, last, last), (0, 0, 0, last), (last, 0, last, last)
    for side, is_joined in zip(sides, (below, left, right), strict=True):
        if not is_joined:
            draw.line(side, Ink.EDGE)
    if not above:
        draw.rectangle((0, 0, last, 1), Ink.ROOF)
        draw.rectangle((0, 2, last, 4), Ink.EDGE)
    return Sprite(image)


def draw_chunk(level: Level, across: int, down: int) -> Sprite:
    n_rows, n_columns = level.tiles.shape

    def is_solid(column: int, row: int) -> bool:
        """Walls go on below the level and past its ends."""
        column = min(max(column, 0), n_columns - 1)
        return row >= 0 and level.rows[min(row, n_rows - 1)][column] == SOLID

    rows = range(n_rows)[down * CHUNK_TILES :][:CHUNK_TILES]
    columns = range(n_columns)[across * CHUNK_TILES :][:CHUNK_TILES]
    image = blank(len(columns) * TILE, len(rows) * TILE)
    for row, column in product(rows, columns):
        tile = level.rows[row][column]
        x, y = column * TILE % CHUNK, row * TILE % CHUNK
        if tile == SOLID:
            steps = (0, -1), (0, 1), (-1, 0), (1, 0)
            joins = [is_solid(column + dx, row + dy) for dx, dy in steps]
            _wall(*joins, core.hash_keys(column, row) % 4 == 0).paste_on(image, x, y)
        elif tile == PLATFORM:
            _art.PLATFORM.paste_on(image, x, y)
        elif tile == SPIKES:
            _art.SPIKES.paste_on(image, x, y + TILE - _art.SPIKES.height)
    return Sprite(image)
