"""Replays as an animated GIF."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image, ImageDraw, ImageFont

from rewardsmith import _checks, _files

from .._replay import TICKS_PER_SECOND, Replay
from ._painter import VIEW, Painter, compose
from ._sprites import Ink, blank

FRAME_MS = 50  # a GIF counts in hundredths of a second, and this is a whole number of ticks
LAST_FRAME_MS = 2000
MAX_FRAMES = 2400  # two minutes; a longer run is played faster
LEAVE_IN_PLACE = 1
TRAILER = b";"
GAP = 2
CAPTION_HEIGHT = 14


def write_gif(path: Path, replays: Mapping[str, Replay], *, speed: int = 1, zoom: int = 1) -> None:
    """Write replays side by side, each under its name. A file that is there is replaced.

    Args:
        speed: Times real time, from 1 to 20. It is raised to keep within ``MAX_FRAMES``.
        zoom: Pixels to a pixel of the art, 1 or 2.
    """
    _checks.whole("zoom", zoom, 1, 2)
    n_ticks = max(replay.outcome.ticks for replay in replays.values())
    stride = _checks.whole("speed", speed, 1, 20) * TICKS_PER_SECOND * FRAME_MS // 1000
    ticks = [*range(0, n_ticks, max(stride, math.ceil(n_ticks / MAX_FRAMES))), n_ticks]
    painters = [Painter(replay.level) for replay in replays.values()]
    font = ImageFont.load_default_imagefont()
    width, height = len(replays) * (VIEW[0] + GAP) - GAP, VIEW[1] + CAPTION_HEIGHT

    def frame(tick: int) -> Image.Image:
        image = blank(width, height, Ink.BLACK)
        draw = ImageDraw.Draw(image)
        for index, (name, replay) in enumerate(replays.items()):
            left = index * (VIEW[0] + GAP)
            image.paste(compose(painters[index].scene(replay.at(tick))), (left, CAPTION_HEIGHT))
            status = replay.status(tick)
            draw.text((left + 4, 1), name, Ink.WHITE, font)
            draw.text((left + VIEW[0] - 4 - font.getlength(status), 1), status, Ink.GOLD, font)
        return image.resize((width * zoom, height * zoom), Image.Resampling.NEAREST)

    _files.replace(path, b"".join(_encode(map(frame, ticks), len(ticks))))


def _encode(frames: Iterator[Image.Image], count: int) -> Iterator[bytes]:
    """Yield a GIF piece by piece. ``Image.save`` would hold every frame in memory first."""
    shown = None
    for number, frame in enumerate(frames, 1):
        pixels = np.asarray(frame)
        if shown is None:
            yield from GifImagePlugin.getheader(frame, info={"loop": 0})[0]
        else:  # what has not changed shows through from the frame before
            frame.frombytes((pixels * (pixels != shown)).tobytes())
        duration = FRAME_MS if number < count else LAST_FRAME_MS
        yield from GifImagePlugin.getdata(
            frame, duration=duration, transparency=Ink.CLEAR, disposal=LEAVE_IN_PLACE
        )
        shown = pixels
    yield TRAILER
