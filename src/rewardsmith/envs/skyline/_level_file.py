"""Reading a level from a file in any of the formats, and writing one in ours."""

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rewardsmith._files import PathLike

from . import _repair as repair
from ._legends import MARIO, OWN, Legend, read_json_legend
from ._level import EMPTY, SOLID, TILES, Level
from ._sheet import Sheet, read_sheet

# A jump of a little over 4 tiles high and 8 long, which levels for other games count on.
IMPORTED_MOTION = {"jump": 4.25, "speed": 6.0}


class Reading(NamedTuple):
    """A level from a file, with all that was assumed or changed on the way, in sentences."""

    level: Level
    notes: list[str]


def read_level(path: PathLike, legend: PathLike | None = None) -> Reading:
    """Read our own tiles, those of the VGLC or the Mario AI Framework, or a table of numbers.

    Args:
        legend: A file that says what tiles mean. By default, ``NAME.legend`` beside the level.

    Raises:
        ValueError: The file cannot be read, is too large, or has a tile that the legend lacks.
    """
    file = Path(path)
    sheet = read_sheet(file)
    beside = file.with_suffix(".legend")
    if legend is not None or beside.is_file():
        _add_legend(sheet, beside if legend is None else Path(legend))
    try:
        return _interpret(sheet, file.stem)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None


def level_text(level: Level) -> str:
    """Return a level in our own format."""
    settings = f"name = {level.name}", f"jump = {level.jump}", f"speed = {level.speed}"
    return "\n".join([*settings, *level.rows, ""])


def _add_legend(sheet: Sheet, path: Path) -> None:
    is_json = path.suffix.lower() == ".json"
    given = Sheet(legend=read_json_legend(path)) if is_json else read_sheet(path)
    if given.rows:
        raise ValueError(f"{path}: line {given.line_numbers[0]} should be like 'solid = 1, 5-9'")
    if not (given.legend.tiles or given.motion):
        raise ValueError(f"{path}: the legend is empty; it needs lines like 'solid = 1, 5-9'")
    sheet.legend.tiles |= given.legend.tiles
    sheet.motion |= given.motion
    sheet.notes.append(f"The legend is {path}.")


def _interpret(sheet: Sheet, stem: str) -> Reading:
    if not any(sheet.rows):
        raise ValueError("there are no rows of tiles")
    base, notes = _base_legend(sheet)
    is_imported = base is not OWN
    tiles = _translate(sheet, {"": EMPTY} | base | sheet.legend.tiles)
    if n_short := sum(len(row) < tiles.shape[1] for row in sheet.rows):
        notes.append(f"Short rows were filled out with air: {n_short} of {len(tiles)}.")
    repair.trim_poles(tiles)
    if is_imported:
        notes += repair.drop_enemies(tiles)
    notes += repair.thin_enemies(tiles)
    notes += repair.place_marks(tiles, add_checkpoints=is_imported)
    name = "".join(each if each.isprintable() else "?" for each in sheet.name or stem)
    motion = (IMPORTED_MOTION if is_imported else {}) | sheet.motion
    level = Level(name, tuple(map("".join, tiles.tolist())), **motion)
    return Reading(level, sheet.notes + notes)


def _base_legend(sheet: Sheet) -> tuple[Legend, list[str]]:
    """Return the known legend that covers most of the tiles that the user's does not."""
    counts = Counter(chain.from_iterable(sheet.rows))
    del counts[""]
    numbers = [token for token in counts if token.removeprefix("-").isdecimal()]

    def coverage(legend: Legend | list[str]) -> int:
        return sum(counts[token] for token in legend if token not in sheet.legend.tiles)

    if 2 * sum(counts[token] for token in numbers) > counts.total():
        air = "-1" if "-1" in counts else "0"
        if sheet.legend.tiles:
            return {air: EMPTY}, []
        note = f"With no legend, {air} was read as air and every other number as solid."
        return dict.fromkeys(numbers, SOLID) | {air: EMPTY}, [note]
    if coverage(MARIO) > coverage(OWN):
        return MARIO, ["The tiles were read as those of the VGLC and the Mario AI Framework."]
    return (OWN if coverage(OWN) else {}), []


def _translate(sheet: Sheet, legend: Legend) -> repair.Tiles:
    tiles = np.full((len(sheet.rows), max(map(len, sheet.rows))), EMPTY)
    for index, row in enumerate(sheet.rows):
        if unknown := set(row) - legend.keys():
            column = next(at for at, token in enumerate(row) if token in unknown)
            raise ValueError(
                f"unknown tile {row[column]!r:.40} in {repair.places([(index, column)])} "
                f"(line {sheet.line_numbers[index]}); our own tiles are {TILES}, and a legend "
                "line such as 'solid = Z' adds others"
            )
        tiles[index, : len(row)] = [legend[token] for token in row]
    return tiles
