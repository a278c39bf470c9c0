"""A table of rewards by generation, as CSV and as JSON."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from rewardsmith import _checks, _files

from ._rewards import checked_value
from ._schedule import MAX_GENERATIONS

Rows: TypeAlias = Mapping[int, Mapping[str, float]]

GENERATION = "generation"
REMARK = "#"  # starts a line, or the name of a column, that is not read
NOTE = "# note"  # a column, because a comment line would trip most readers of CSV
SEPARATORS = ",;\t|"
QUOTED = ("=", "+", "-", "@", "\t", "\r", "'", REMARK)  # as a formula or a remark would start


def is_csv(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", ".txt")


def to_csv(rows: Rows, note: str) -> str:
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    header = [GENERATION, *("'" * name.startswith(QUOTED) + name for name in names)]
    writer.writerow(header + [NOTE] * bool(note))
    for at, (generation, row) in enumerate(rows.items()):
        writer.writerow([generation, *map(row.get, names)] + ["" if at else note] * bool(note))
    return text.getvalue()


def to_json(rows: Rows, note: str) -> str:
    listed = [{GENERATION: generation, "rewards": row} for generation, row in rows.items()]
    return json.dumps({"note": note, "rows": listed}, indent=2, ensure_ascii=False) + "\n"


def read(path: Path) -> Rows:
    rows: dict[int, dict[str, float]] = {}
    for where, generation, row in _csv_rows(path) if is_csv(path) else _json_rows(path):
        is_whole = type(generation) in (int, float) and generation % 1 == 0
        if not (is_whole and 0 <= generation <= MAX_GENERATIONS):
            raise ValueError(
                f'{where} needs a whole "generation" from 0 to {MAX_GENERATIONS:,}, '
                f"not {_checks.brief(generation)}"
            )
        if generation in rows:
            raise ValueError(f"{where} gives generation {generation:g} a second time")
        try:
            rows[int(generation)] = {name: checked_value(name, row[name]) for name in row}
        except ValueError as error:
            raise ValueError(f"{where}: {error}") from None
    if not rows:
        raise ValueError(f"{path} has no rows of rewards")
    return rows


def _json_rows(path: Path) -> Iterator[tuple[str, Any, Any]]:
    """Take an export, a list of flat rows, or one mapping of rewards."""
    contents = _files.read_json(path)
    if isinstance(contents, dict):
        is_export = isinstance(contents.get("rows"), list)
        contents = contents["rows"] if is_export else [{GENERATION: 0, "rewards": contents}]
    for number, row in enumerate(contents if isinstance(contents, list) else [contents], 1):
        where = f"row {number} of {path}"
        if not isinstance(row, dict):
            shown = _checks.brief(row)
            raise ValueError(f'{where} must give a "generation" and rewards, not {shown}')
        generation = row.pop(GENERATION, None)
        is_nested = list(row) == ["rewards"] and isinstance(row["rewards"], dict)
        yield where, generation, row["rewards"] if is_nested else row


def _csv_rows(path: Path) -> Iterator[tuple[str, Any, Any]]:
    header, lines = _below_header(path)
    key = [name.casefold() for name in header].index(GENERATION)
    remarks = {at for at, name in enumerate(header) if name.startswith(REMARK)}
    names = {
        at: name.removeprefix("'")
        for at, name in enumerate(header)
        if name and at != key and at not in remarks
    }
    if len(set(names.values())) < len(names):
        twice = Counter(names.values()).most_common(1)[0][0]
        raise ValueError(f"{path} has two columns named {twice!r}")
    for where, cells in lines:
        filled = {at: cell for at, cell in enumerate(cells) if cell and at not in remarks}
        if not filled or (0 not in remarks and cells[0].startswith(REMARK)):
            continue
        generation = _number(where, GENERATION, filled.pop(key, ""))
        if not filled.keys() <= names.keys():
            raise ValueError(f"{where} has a value in a column without a name")
        yield where, generation, {names[at]: _number(where, names[at], filled[at]) for at in filled}


def _below_header(path: Path) -> tuple[list[str], Iterator[tuple[str, list[str]]]]:
    """Return the first row with a cell "generation", past any title, and the lines below it."""
    text = _files.read_text(path)
    for separator in SEPARATORS:
        lines = _lines(path, text, separator)
        for _, cells in lines:
            if len(cells) > 1 and GENERATION in map(str.casefold, cells):
                return cells, lines
    raise ValueError(f'{path} needs a header of "generation" and the names of rewards')


def _lines(path: Path, text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield f"line {reader.line_num} of {path}", [cell.strip() for cell in cells]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} of {path} is not CSV: {error}") from None


def _number(where: str, name: str, cell: str) -> float:
    try:
        return float(cell.replace("−", "-"))
    except ValueError:
        raise ValueError(
            f"{where}: {name} must be a plain number such as -1500.25, not {cell!r:.80}. "
            f"Remarks go in a line, or a column, that starts with {REMARK}"
        ) from None
