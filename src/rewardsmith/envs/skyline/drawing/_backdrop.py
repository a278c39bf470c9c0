"""The dusk sky, and two rows of towers that slide by more slowly than the level."""

from functools import cache

from PIL import ImageDraw

from rewardsmith.kernels import core

from ._sprites import Ink, Sprite, blank

WIDTH = 480  # after which each layer repeats
HEIGHT = 176
SKY_BANDS = 0, 22, 42, 60, 78, 98  # where each shade begins


def _scatter(low: int, high: int, *keys: int) -> int:
    """Return a number in [low, high) that looks random and is the same in every picture."""
    return low + core.hash_keys(0x5C11, *keys) % (high - low)


def _sky() -> Sprite:
    image = blank(WIDTH, HEIGHT)
    draw = ImageDraw.Draw(image)
    for shade, top in enumerate(SKY_BANDS):
        draw.rectangle((0, top, WIDTH, HEIGHT), Ink.SKY_0 + shade)
        draw.line((0, top - 3, WIDTH, top - 3), Ink.SKY_0 + shade)
    for star in range(36):
        draw.point((_scatter(0, WIDTH, star, 0), _scatter(2, 50, star, 1)), Ink.ROOF)
    return Sprite(image)


def _towers(ink: Ink, lowest: int, tallest: int, window: Ink) -> Sprite:
    image = blank(WIDTH, HEIGHT)
    draw = ImageDraw.Draw(image)
    left = 0
    while left < WIDTH - 16:
        right = min(left + _scatter(16, 36, ink, left, 0), WIDTH - 1)
        top = HEIGHT - _scatter(lowest, tallest, ink, left, 1)
        draw.rectangle((left, top, right, HEIGHT), ink)
        if crown := _scatter(0, 3, ink, left, 2):  # a penthouse, and on some a mast
            middle = (left + right) // 2
            draw.rectangle((middle - 4, top - 4, middle + 4, top), ink)
            draw.line((middle, top - 12 * (crown - 1), middle, top), ink)
        for x in range(left + 4, right - 4, 6):
            for y in range(top + 5, HEIGHT, 8):
                if not _scatter(0, 5, x, y):
                    draw.rectangle((x, y, x + 1, y + 2), window)
        left = right + _scatter(1, 9, ink, left, 3)
    return Sprite(image)


@cache
def layers() -> list[tuple[Sprite, float]]:
    """Return each layer, from the back, with its share of the camera's motion."""
    return [
        (_sky(), 0.0),
        (_towers(Ink.FAR, 50, 100, Ink.FAR), 0.125),
        (_towers(Ink.NEAR, 26, 78, Ink.NEAR_WINDOW), 0.25),
    ]
