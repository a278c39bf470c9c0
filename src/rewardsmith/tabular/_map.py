"""Reading a grid's map from text."""

import re

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks

FLOOR, START, GOAL, WALL, PIT = SYMBOLS = ".", "S", "G", "#", "X"
PLAIN = str.maketrans("FH", FLOOR + PIT, '"')  # from Frozen Lake's letters, and a CSV's quotes
SEPARATOR = re.compile(r" *[,;\t] *| +")
MAX_CELLS = 3_000_000


def parse_map(text: str) -> NDArray[np.str_]:
    """Return the symbols as [row, column]. Case, empty lines and separators do not matter."""
    if not isinstance(text, str):
        raise ValueError(
            f"a map is one string with a line for each row, not a {type(text).__name__}"
        )
    rows: list[list[str]] = []
    for number, line in enumerate(text.upper().translate(PLAIN).splitlines(), 1):
        if (content := line.strip(" \t,;\ufeff")) in ("", "SEP="):  # a note for Excel
            continue
        if len(content) - sum(map(content.count, " \t,;")) > MAX_CELLS:  # before it is split
            raise ValueError(f"line {number} of the map has more than {MAX_CELLS:,} cells")
        cells = SEPARATOR.split(content) if SEPARATOR.search(content) else list(content)
        if strange := set(cells).difference(SYMBOLS):
            place = min(map(cells.index, strange)) + 1
            raise ValueError(
                f"line {number} of the map, {text.splitlines()[number - 1][:40]!r}, has no symbol "
                f"at cell {place}; write . for floor, S start, G goal, # wall and X pit"
            )
        if rows and len(cells) != len(rows[0]):
            raise ValueError(
                f"line {number} of the map has {len(cells)} cells, and the first has {len(rows[0])}"
            )
        rows.append(cells)
        _checks.whole("the number of cells", len(rows) * len(cells), 1, MAX_CELLS)
    symbols = np.array(rows, np.str_)
    if (n_starts := np.count_nonzero(symbols == START)) != 1:
        raise ValueError(f"a map needs one start S, and this one has {n_starts}")
    if not np.any(symbols == GOAL):
        raise ValueError("a map needs a goal G")
    return symbols
