"""The game's palette, and small pictures in it."""

from collections.abc import Mapping
from enum import IntEnum, auto
from io import BytesIO

from PIL import Image

from .._level import TILE_PX

SHRINK = 2  # game pixels to a pixel of the art
TILE = TILE_PX // SHRINK


class Ink(IntEnum):
    """An index into the palette."""

    CLEAR = 0
    SKY_0 = auto()
    SKY_1 = auto()
    SKY_2 = auto()
    SKY_3 = auto()
    SKY_4 = auto()
    SKY_5 = auto()
    FAR = auto()
    NEAR = auto()
    NEAR_WINDOW = auto()
    BLACK = auto()
    WALL = auto()
    EDGE = auto()
    ROOF = auto()
    LAMP = auto()
    WHITE = auto()
    SKIN = auto()
    RUNNER = auto()
    DANGER = auto()
    GOLD = auto()


# What kills is vermilion and the runner is cyan, a pair that stays apart in every common kind of
# colour blindness. Shapes say the same again: teeth for spikes, a cross for a death.
COLOURS = {
    Ink.CLEAR: "000000",
    Ink.SKY_0: "1d2150",
    Ink.SKY_1: "2b2c66",
    Ink.SKY_2: "3f3778",
    Ink.SKY_3: "5a4486",
    Ink.SKY_4: "855794",
    Ink.SKY_5: "b56e96",
    Ink.FAR: "64498a",
    Ink.NEAR: "493b78",
    Ink.NEAR_WINDOW: "6f5c9c",
    Ink.BLACK: "0b0d1c",
    Ink.WALL: "171b33",
    Ink.EDGE: "39446b",
    Ink.ROOF: "a9b8d9",
    Ink.LAMP: "b8975a",
    Ink.WHITE: "f7f7f2",
    Ink.SKIN: "ffd9b0",
    Ink.RUNNER: "3fd8f2",
    Ink.DANGER: "ff5c33",
    Ink.GOLD: "ffd84a",
}
PALETTE = bytes.fromhex("".join(COLOURS[ink] for ink in Ink))
OPACITY = [0] + [255] * 255

LETTERS: Mapping[str, Ink] = {
    ".": Ink.CLEAR,
    "k": Ink.BLACK,
    "e": Ink.EDGE,
    "r": Ink.ROOF,
    "w": Ink.WHITE,
    "s": Ink.SKIN,
    "c": Ink.RUNNER,
    "d": Ink.DANGER,
    "g": Ink.GOLD,
}


def blank(width: int, height: int, ink: Ink = Ink.CLEAR) -> Image.Image:
    image = Image.new("P", (width, height), ink)
    image.putpalette(PALETTE)
    return image


class Sprite:
    """A picture in the palette, which shows what is behind it wherever it is ``Ink.CLEAR``."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self.width, self.height = image.size
        self._mask = image.point(OPACITY, "1")

    @classmethod
    def from_text(cls, art: str) -> Sprite:
        """Read rows of ``LETTERS``."""
        rows = art.split()
        image = blank(len(rows[0]), len(rows))
        image.putdata([LETTERS[letter] for row in rows for letter in row])
        return cls(image)

    def mirrored(self) -> Sprite:
        return Sprite(self.image.transpose(Image.Transpose.FLIP_LEFT_RIGHT))

    def paste_on(self, image: Image.Image, x: int, y: int) -> None:
        image.paste(self.image, (x, y), self._mask)

    def to_png(self) -> bytes:
        file = BytesIO()
        self.image.save(file, "PNG", transparency=Ink.CLEAR)
        return file.getvalue()
