"""What a window on a level shows."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from rewardsmith import _checks
from rewardsmith.kernels.portable import skyline_rules as rules
from rewardsmith.kernels.portable.skyline_table import PIXEL

from .._game import Game
from .._level import GOAL, TILE_PX, Level
from .._patrols import patrols
from .._replay import Moment, Point
from .._table import SKY_ROWS, enemy_words
from . import _art, _backdrop
from ._sprites import SHRINK, TILE, Ink, Sprite, blank
from ._terrain import CHUNK, draw_chunk

VIEW = 20 * TILE, _backdrop.HEIGHT  # in pixels of the art
FRAME_SIZE = VIEW[0] * SHRINK, VIEW[1] * SHRINK
MAX_PICTURE_TILES = 250_000
TICKS_PER_STEP = 6  # of a walk's animation


class Placement(NamedTuple):
    """A sprite, and where its top left corner goes in a window."""

    sprite: Sprite
    x: int
    y: int


class Window(NamedTuple):
    """A rectangle in pixels of the art, from the level's top left."""

    left: int
    top: int
    width: int
    height: int

    def stand(self, sprite: Sprite, x: float, feet: float) -> Placement:
        """Place the middle of a sprite's base at a point of the game."""
        left = math.floor(x / SHRINK) - sprite.width // 2
        return Placement(sprite, left - self.left, int(feet // SHRINK) - sprite.height - self.top)

    def shows(self, column: int) -> bool:
        """Whether anything that belongs to a column, such as an enemy on patrol, can be in view."""
        return -6 * TILE < column * TILE - self.left < self.width + TILE


def compose(placements: Iterable[Placement], size: tuple[int, int] = VIEW) -> Image.Image:
    """Paste sprites, from the back, into an image with the game's palette."""
    image = blank(*size, Ink.SKY_0)
    for sprite, x, y in placements:
        sprite.paste_on(image, x, y)
    return image


class Painter:
    """Draws one level. Points are in the game's pixels, from the level's top left."""

    def __init__(self, level: Level) -> None:
        self.level = level
        n_rows, n_columns = level.tiles.shape
        self._width, self._height = n_columns * TILE, n_rows * TILE
        self._chunk = lru_cache(maxsize=1024)(partial(draw_chunk, level))
        (self._goal,) = level.find(GOAL)
        words = enemy_words(level, (SKY_ROWS + n_rows + 1, n_columns))
        self._enemies = [
            (left, row, int(words[SKY_ROWS + row, left])) for row, left, _ in patrols(level)
        ]

    def scene(self, moment: Moment) -> list[Placement]:
        """Return the sprites of a frame of size ``VIEW`` that follows the runner."""
        width, height = VIEW
        left = min(int(moment.runner.x // SHRINK) - width // 3, self._width - width)
        top = max(int(moment.runner.y // SHRINK) - height // 2, -TILE)
        window = Window(max(left, 0), min(top, self._height - height), width, height)
        lives = [
            Placement(_art.LIFE[life < rules.LIVES - moment.outcome.deaths], 4 + 10 * life, 4)
            for life in range(rules.LIVES)
        ]
        return [*self._world(window, moment), *lives]

    def frame(self, game: Game) -> NDArray[np.uint8]:
        """Return the game as it stands, as [row, column, RGB] of size ``FRAME_SIZE``."""
        image = compose(self.scene(Moment.of(game))).resize(FRAME_SIZE, Image.Resampling.NEAREST)
        return np.array(image.convert("RGB"))

    def picture(self, route: Sequence[Point] = (), columns: range | None = None) -> Image.Image:
        """Return the level as a run begins, at ``TILE`` pixels a tile, under one row of sky.

        Args:
            route: The runner's centre at each tick. It is drawn as a line, broken at respawns.
            columns: The stretch to draw, if not all of it.

        Raises:
            ValueError: That is more than ``MAX_PICTURE_TILES`` tiles.
        """
        columns = columns or range(self._width // TILE)
        n_tiles = len(columns) * len(self.level.rows)
        _checks.whole("the number of tiles in a picture", n_tiles, 1, MAX_PICTURE_TILES)
        window = Window(columns.start * TILE, -TILE, len(columns) * TILE, self._height + TILE)
        start = Moment.of(Game(self.level))
        image = compose(self._world(window, start), (window.width, window.height))
        draw = ImageDraw.Draw(image)
        for ends in pairwise(route):
            if math.dist(*ends) < TILE_PX:
                line = [(x / SHRINK - window.left, y / SHRINK - window.top) for x, y in ends]
                draw.line(line, Ink.RUNNER, width=2)
        return image

    def _world(self, window: Window, moment: Moment) -> Iterator[Placement]:
        yield from self._scenery(window)
        for number, (column, row) in enumerate([*self.level.spawns[1:], self._goal], 1):
            if window.shows(column):
                is_goal = number == len(self.level.spawns)
                flag = _art.CHECKPOINT[number <= moment.outcome.checkpoints]
                foot = (column + 0.5) * TILE_PX, (row + 1) * TILE_PX
                yield window.stand(_art.GOAL if is_goal else flag, *foot)
        ticks = moment.outcome.ticks
        step = ticks // TICKS_PER_STEP % 2
        for column, row, word in self._enemies:
            if window.shows(column):
                sprite = _art.ENEMY[step][rules.patrol_phase(word, ticks) < 0]
                x = column * TILE_PX + rules.enemy_x(word, ticks) / PIXEL
                yield window.stand(sprite, x, row * TILE_PX + rules.enemy_feet(word) / PIXEL)
        for x, y in moment.deaths:  # one in a pit is marked at the pit's mouth
            yield window.stand(_art.CROSS, x, min(y + TILE_PX / 4, self._height * SHRINK))
        if moment.outcome.deaths < rules.LIVES:
            x, y, vx, _, on_ground = moment.runner
            pose = _art.LEAPING if not on_ground else _art.RUNNING[step] if vx else _art.STANDING
            yield window.stand(pose[vx < 0], x, y + rules.HALF_HEIGHT / PIXEL)

    def _scenery(self, window: Window) -> Iterator[Placement]:
        for layer, share in _backdrop.layers():
            first = -(int(window.left * share) % layer.width)
            for x in range(first, window.width, layer.width):
                yield Placement(layer, x, window.height - layer.height)
        right = min(window.left + window.width, self._width)
        across = range(window.left // CHUNK, (right - 1) // CHUNK + 1)
        down = range(max(window.top, 0) // CHUNK, (window.top + window.height - 1) // CHUNK + 1)
        for i, j in product(across, down):
            yield Placement(self._chunk(i, j), i * CHUNK - window.left, j * CHUNK - window.top)
