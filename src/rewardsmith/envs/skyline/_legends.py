"""Legends: which of our tiles each character or number of a level file stands for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from rewardsmith import _checks, _files

from ._level import CHECKPOINT, EMPTY, ENEMY, GOAL, PLATFORM, SOLID, SPIKES, START, TILES

type Legend = dict[str, str]

# What a user's legend may call each tile. They include the tags of the Video Game Level Corpus,
# which gives a tile several: the first here wins, so a cannon is solid and not a hazard.
KINDS = {
    "start": START,
    "goal": GOAL,
    "checkpoint": CHECKPOINT,
    "platform": PLATFORM,
    "solid": SOLID,
    "enemy": ENEMY,
    "spikes": SPIKES,
    "hazard": SPIKES,
    "air": EMPTY,
    "empty": EMPTY,
    "passable": EMPTY,
}

OWN: Legend = {tile: tile for tile in TILES}

# The Mario AI Framework's tiles (MarioLevel.java) include those of the Corpus's smb.json, with the
# same meanings. Coins, hidden blocks, backgrounds and the x of an annotated path are air.
MARIO: Legend = {
    **dict.fromkeys("-o12|x", EMPTY),
    **dict.fromkeys("X#SCULD?@Q!<>[]tT*Bb", SOLID),
    **dict.fromkeys("EgGkKrRyY", ENEMY),
    "%": PLATFORM,
    "M": START,
    "F": GOAL,
}

NUMBER = re.compile(r"[-+]?\d{1,10}(\.\d{0,20})?([eE][-+]?\d\d?)?")
RANGE = re.compile(r"(\d{1,5})-(\d{1,5})")
MAX_NAMED = 200_000
TILE_ID_BITS = 28  # Tiled keeps a tile's flips in the four bits above


def canonical(token: str) -> str:
    """Return a tile number in its plain spelling, and anything else as it is."""
    if not (NUMBER.fullmatch(token) and float(token).is_integer()):
        return token
    number = int(float(token))
    return str(number if abs(number) < 1 << TILE_ID_BITS else number % (1 << TILE_ID_BITS))


def is_tile(token: str) -> bool:
    """Say whether a word could name tiles: it is one character, a number or a range."""
    return len(token) == 1 or bool(NUMBER.fullmatch(token) or RANGE.fullmatch(token))


@dataclass
class WrittenLegend:
    """A user's legend, as far as it has been read."""

    tiles: Legend = field(default_factory=dict)
    n_named: int = 0  # repeats too, since a few bytes can name a long range again and again

    def add(self, kind: str, tokens: Iterable[str]) -> None:
        """Add characters, numbers and ranges such as ``5-9`` as tiles of one kind."""
        tile = KINDS[_checks.choice("kind of tile", kind.lower(), KINDS)]
        for token in tokens:
            span = RANGE.fullmatch(token)
            if span and int(span[1]) > int(span[2]):
                raise ValueError(f"the range {token} is empty; write {span[2]}-{span[1]}")
            for each in map(str, range(int(span[1]), int(span[2]) + 1)) if span else [token]:
                self.n_named += 1
                if self.n_named > MAX_NAMED:
                    raise ValueError(f"a legend may name at most {MAX_NAMED:,} tiles")
                if self.tiles.setdefault(canonical(each), tile) != tile:
                    raise ValueError(f"the legend gives the tile {each!r:.40} two meanings")


def read_json_legend(path: Path) -> WrittenLegend:
    """Read ``{"1": "solid"}``, or the Corpus's ``{"tiles": {"X": ["solid", "ground"]}}``."""
    fields = _files.read_json(path)
    if isinstance(fields, dict):
        fields = fields.get("tiles", fields)
    legend = WrittenLegend()
    try:
        for token, tags in msgspec.convert(fields, dict[str, str | list[str]]).items():
            if isinstance(tags, list):
                tags = next((kind for kind in KINDS if kind in tags), "air")
            legend.add(tags, [token])
    except ValueError as error:
        raise ValueError(f"{path} is not a legend of tiles and their kinds: {error}") from None
    return legend
