"""Replays in the form that the page's player takes: pictures, and where to paste them."""

import math
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from ..drawing import TICKS_PER_SECOND, VIEW, Painter, Replay, Sprite

MIN_STRIDE = 2  # ticks from frame to frame
MAX_FRAMES = 1800  # a minute at that stride; a longer run gets a longer one


def data_url(sprite: Sprite) -> str:
    return f"data:image/png;base64,{b64encode(sprite.to_png()).decode()}"


def player(replays: Mapping[str, Replay]) -> dict[str, Any]:
    """Return JSON data for replays of one level. A frame is [sprite, x, y, sprite, x, y...]."""
    (level,) = {replay.level for replay in replays.values()}
    painter = Painter(level)
    longest = max(replay.outcome.ticks for replay in replays.values())
    stride = max(MIN_STRIDE, math.ceil(longest / MAX_FRAMES))
    numbers: dict[Sprite, int] = {}

    def frame(replay: Replay, tick: int) -> list[int]:
        return [
            number
            for sprite, x, y in painter.scene(replay.at(tick))
            for number in (numbers.setdefault(sprite, len(numbers)), x, y)
        ]

    sides = {}
    for side, replay in replays.items():
        ticks = range(0, replay.outcome.ticks + stride, stride)
        sides[side] = {
            "frames": [frame(replay, tick) for tick in ticks],
            "statuses": list(map(replay.status, ticks)),
        }
    return {
        "size": VIEW,
        "framesPerSecond": TICKS_PER_SECOND / stride,
        "sprites": list(map(data_url, numbers)),
        "sides": sides,
    }
