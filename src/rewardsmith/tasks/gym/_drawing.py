"""Saved episodes, played again in an environment that renders, and drawn side by side."""

import io
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from rewardsmith import _files

from ._saving import EPISODE
from ._shaped import EPISODE_KEY, RENDER_MODE, ShapedEnv, Shaping, differ

MAX_FRAMES = 300
MAX_SECONDS = 20  # a longer episode is played faster
LARGEST_SIDE = 480  # pixels, to which each picture is scaled
GAP = 12
PAUSE_MS = 1500  # at the end, before it begins again


def draw_episodes(shaping: Shaping, folders: Sequence[Path], file: Path) -> None:
    """Write an animated WebP. An episode that ends early stays on its last picture.

    Raises:
        ValueError: An episode is missing, or does not come out as it did.
    """
    episodes = [_files.read_json(folder / EPISODE) for folder in folders]
    with closing(ShapedEnv(shaping)) as env:
        env.unwrapped.render_mode = RENDER_MODE
        for each in episodes:
            each["actions"] = env.action_space.from_jsonable(each["actions"])
        length = max(len(each["actions"]) for each in episodes)
        stride = -(-length // MAX_FRAMES)
        reels = [_pictures(env, each, stride) for each in episodes]
        seconds = min(length / (env.metadata.get("render_fps") or 30), MAX_SECONDS)
    width, height = reels[0][0].size
    frames = []
    for at in range(max(map(len, reels))):
        frames.append(Image.new("RGB", (len(reels) * (width + GAP) - GAP, height), "grey"))
        for place, reel in enumerate(reels):
            frames[-1].paste(reel[min(at, len(reel) - 1)], (place * (width + GAP), 0))
    durations = [max(round(1000 * seconds / (len(frames) - 1)), 20)] * (len(frames) - 1)
    options = {"append_images": frames[1:], "duration": [*durations, PAUSE_MS], "method": 1}
    frames[0].save(contents := io.BytesIO(), "WEBP", save_all=True, **options)
    _files.replace(file, contents.getvalue())


def _pictures(env: ShapedEnv, episode: dict[str, Any], stride: int) -> list[Image.Image]:
    def picture() -> Image.Image:
        drawn = Image.fromarray(np.asarray(env.render(), np.uint8)).convert("RGB")
        is_small = max(drawn.size) < LARGEST_SIDE / 2
        method = Image.Resampling.NEAREST if is_small else Image.Resampling.BILINEAR
        return ImageOps.contain(drawn, (LARGEST_SIDE, LARGEST_SIDE), method)

    env.reset(seed=episode["seed"])
    pictures = [picture()]
    for count, action in enumerate(episode["actions"], 1):
        ended = env.step(action)[-1].get(EPISODE_KEY)
        if ended or count % stride == 0:
            pictures.append(picture())
        if ended:
            if count == len(episode["actions"]) and not differ(ended.score, episode["score"]):
                return pictures
            break
    raise ValueError("the same seed and actions gave another episode than in the test")
