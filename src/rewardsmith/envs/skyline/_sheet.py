"""The text of a level file, split into its settings and its rows of tiles as they are written."""

import csv
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rewardsmith import _checks, _files

from ._legends import KINDS, NUMBER, WrittenLegend, canonical, is_tile
from ._level import MAX_COLUMNS, MAX_ROWS, MAX_TILES

MAX_BYTES = 16 * 2**20
MAX_LINES = 10_000
SEPARATORS = ",;\t"

COMMENT = re.compile(r"//|sep=|#\s.{0,80}[a-z]{2}")  # sep= is a note for Excel
# Words, without a stretch of air or of a table's numbers.
TITLE = re.compile(r'(?!.*([-.]{4}|([,;\t] ?-?\d{1,10}){4}))"?[^\W\d_]\w{1,40}\W? .{0,200}$')
SETTING = re.compile(r"([A-Za-z][a-z]{2,15}|JUMP|SPEED|NAME)\s*[:=]\s*(.*)")
KIND_LAST = re.compile(rf"(.{{1,200}}?) ?[:=,;\t]\s{{0,40}}({'|'.join(KINDS)})", re.IGNORECASE)

MARKUP = re.compile(r'\s*+(<\?xml|<map\b|\{\s*+"|return \{)')
# What tells each map editor's own files, in any of their syntaxes.
EDITORS = (
    (
        ('"levels"', '"layerInstances"'),
        "this is a file of LDtk, which is not read. Turn on its Super Simple Export, and give the "
        "CSV file of an IntGrid layer",
    ),
    (
        ("<map", "tilelayer", "tiledversion"),
        "this is a file of Tiled, which is not read. Export the map as CSV (File, Export As), and "
        "give the file of the layer that is solid",
    ),
)


@dataclass
class Sheet:
    """A level file or a legend file.

    Attributes:
        rows: Of characters, or of a table's cells, where an empty cell is ``""``.
        line_numbers: Of the rows, from 1.
    """

    name: str | None = None
    motion: dict[str, float] = field(default_factory=dict)  # jump and speed
    legend: WrittenLegend = field(default_factory=WrittenLegend)
    rows: Sequence[Sequence[str]] = ()
    line_numbers: Sequence[int] = ()
    notes: list[str] = field(default_factory=list)

    def set(self, key: str, value: str) -> None:
        key = _checks.choice("setting", key.lower(), ["name", "jump", "speed", *KINDS])
        if key == "name":
            self.name = value
        elif key in KINDS:
            self.legend.add(key, _words(value))
        else:
            try:
                self.motion[key] = float(value.rstrip(SEPARATORS))
            except ValueError:
                shown = _checks.brief(value)
                raise ValueError(f"{key} must be a number such as 4.5, not {shown}") from None


def read_sheet(path: Path) -> Sheet:
    text = _files.read_text(path, MAX_BYTES, errors="replace")
    sheet = Sheet()
    try:
        _split_rows(sheet, _take_settings(sheet, _lines(text)))
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None
    return sheet


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _lines(text: str) -> list[str]:
    if "\0" in text:
        raise ValueError("this is not a text file; export the level as text or CSV")
    if MARKUP.match(text):
        advice = (advice for marks, advice in EDITORS if any(mark in text for mark in marks))
        raise ValueError(next(advice, "this is JSON or XML; export the grid as text or CSV"))
    lines = text.removesuffix("\x1a").splitlines()
    _checks.whole("the number of lines", len(lines), 0, MAX_LINES)
    return lines


def _take_settings(sheet: Sheet, lines: Sequence[str]) -> dict[int, str]:
    """Read the settings, and return the lines of the grid by their numbers."""
    grid: dict[int, str] = {}
    for number, line in enumerate(lines, 1):
        text = line.strip()
        entry = KIND_LAST.fullmatch(text)
        try:
            if entry and all(map(is_tile, _words(entry[1]))):
                sheet.set(entry[2], entry[1])
            elif not text or COMMENT.match(text):
                continue
            elif setting := SETTING.fullmatch(text):
                sheet.set(*setting.groups())
            elif not grid and TITLE.match(text.rstrip(SEPARATORS)):
                sheet.notes.append(f"Line {number} was taken for a title.")
            else:
                grid[number] = line
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    return grid


def _split_rows(sheet: Sheet, grid: dict[int, str]) -> None:
    lines = list(grid.values())
    if separator := _separator(lines):
        _check_size(len(lines), max(line.rstrip(SEPARATORS).count(separator) + 1 for line in lines))
        rows = _table(sheet, grid, separator)
        sheet.rows, sheet.line_numbers = list(rows.values()), list(rows)
    elif lines:
        sheet.rows = [line.rstrip() for line in textwrap.dedent("\n".join(lines)).split("\n")]
        sheet.line_numbers = list(grid)
        _check_size(len(lines), max(map(len, sheet.rows)))


def _check_size(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_TILES:
        raise ValueError(
            f"{n_rows:,} rows of {n_columns:,} tiles are too many: a level has at most "
            f"{MAX_ROWS} rows, {MAX_COLUMNS:,} columns and {MAX_TILES:,} tiles"
        )


def _separator(lines: Sequence[str]) -> str | None:
    """Return what stands between the cells of a table, or None if each character is a tile."""
    for separator in SEPARATORS:
        if 2 * sum(separator in line.strip() for line in lines) > len(lines):
            return separator
    first = lines[0].split(maxsplit=2)[:2] if lines else []
    return " " if len(first) == 2 and all(map(NUMBER.fullmatch, first)) else None


def _table(sheet: Sheet, grid: dict[int, str], separator: str) -> dict[int, list[str]]:
    rows = {}
    for number, line in grid.items():
        text = line.rstrip(SEPARATORS + " ").lstrip(" ")
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        plain = {cell: canonical(cell.strip()) for cell in set(cells)}
        rows[number] = [plain[cell] for cell in cells]
    # A row of nothing is a blank line, unless the table draws its air as empty cells.
    if not any("" in row and any(row) for row in rows.values()):
        rows = {number: row for number, row in rows.items() if any(row)}
    number, first = next(iter(rows.items()), (0, []))
    if len(first) > 7 and any(
        first[1:] == [str(each) for each in range(start, start + len(first) - 1)]
        for start in (0, 1, 2)
    ):
        raise ValueError(f"line {number} numbers the columns; export the grid without headings")
    return rows
