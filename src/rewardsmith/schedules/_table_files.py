"""A table of rewards by generation, as CSV and as JSON."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

from rewardsmith import _checks, _files

from ._rewards import checked_value
from ._schedule import MAX_GENERATIONS

type Rows = Mapping[int, Mapping[str, float]]

GENERATION = "generation"
REMARK = "#"  # starts a line, or the name of a column, that is not read
NOTE = "# note"  # a column, because a comment line would trip most readers of CSV
SEPARATORS = ",;\t|"
QUOTED = ("=", "+", "-", "@", "\t", "\r", "'", REMARK)  # as a formula or a remark would start

UNNAMED = re.compile(r"(Unnamed: [\d.]+)?")  # pandas' name for an index that it has read back
FORMULA_ERROR = re.compile(r"#([^\sa-z]{2,20}[!?]|[^\Wa-z]/[^\Wa-z]|NV)")  # in any language
GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # a fraction, or thousands
LOCAL_SEPARATORS = ";\t"  # of spreadsheets that may write 1,5 and 1.000


class Line(NamedTuple):
    where: str
    cells: list[str]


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
    separator, header, lines = _below_header(path)
    rows = list(_named_cells(header, lines))
    cells = (cell for _, generation, row in rows for cell in (generation, *row.values()))
    marks = _decimal_marks(cells) if separator in LOCAL_SEPARATORS else {"."}
    for where, generation, row in rows:
        values = {name: _number(where, name, cell, marks) for name, cell in row.items()}
        yield where, _number(where, GENERATION, generation, marks), values


def _named_cells(header: Line, lines: Iterator[Line]) -> Iterator[tuple[str, str, dict[str, str]]]:
    """Yield each row's place, its generation and its filled cells by name, less all remarks."""
    key = [name.casefold() for name in header.cells].index(GENERATION)
    remarks = {at for at, name in enumerate(header.cells) if _is_remark(header.where, name)}
    names = {
        at: name.removeprefix("'")
        for at, name in enumerate(header.cells)
        if not UNNAMED.fullmatch(name) and at != key and at not in remarks
    }
    if len(set(names.values())) < len(names):
        twice = Counter(names.values()).most_common(1)[0][0]
        raise ValueError(f"{header.where} has two columns named {twice!r}")
    n_index_columns = min([key, *names])
    where, cells = header
    for where, cells in lines:
        filled = {
            at: cell
            for at, cell in enumerate(cells)
            if cell and at not in remarks and not (at < n_index_columns and cell.isdecimal())
        }
        if not filled or (0 not in remarks and _is_remark(where, cells[0])):
            continue
        generation = filled.pop(key, "")
        if not filled.keys() <= names.keys():
            raise ValueError(f"{where} has a value in a column without a name")
        yield where, generation, {names[at]: cell for at, cell in filled.items()}
    if cells:
        raise ValueError(f"{where} opens a quotation that is never closed")


def _is_remark(where: str, cell: str) -> bool:
    if FORMULA_ERROR.fullmatch(cell):
        raise ValueError(f"{where} has {cell}, a spreadsheet's error; mend the formula")
    return cell.startswith(REMARK)


def _below_header(path: Path) -> tuple[str, Line, Iterator[Line]]:
    """Return the separator, the first row with a cell "generation", and the lines below it.

    A line that starts as a remark does is the header only if there is no other.
    """
    text = _files.read_text(path)
    for may_be_remark, separator in product((False, True), SEPARATORS):
        lines = _lines(path, text, separator) if separator in text else iter(())
        for line in lines:
            is_header = len(line.cells) > 1 and GENERATION in map(str.casefold, line.cells)
            if is_header and (may_be_remark or not line.cells[0].startswith(REMARK)):
                return separator, line, lines
    raise ValueError(f'{path} needs a header of "generation" and the names of rewards')


def _lines(path: Path, text: str, separator: str) -> Iterator[Line]:
    """Yield the rows, and then an empty one unless a quotation is still open."""
    lines = chain(io.StringIO(text, newline=""), ["\n"])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            yield Line(f"line {start} of {path}", [cell.strip() for cell in cells])
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start} of {path} is not CSV: {error}") from None


def _decimal_marks(cells: Iterator[str]) -> set[str]:
    """Return the marks that some cell uses where they cannot part thousands."""
    marks = (re.findall("[.,]", cell) for cell in cells if not GROUPED.fullmatch(cell))
    return {each[0] for each in marks if len(each) == 1}


def _number(where: str, name: str, cell: str, marks: set[str]) -> float:
    if GROUPED.fullmatch(cell) and marks != {cell[-4]}:
        raise ValueError(
            f"{where}: {name} is {cell}, which could be a fraction or thousands. Write "
            f"{cell[:-4]}{cell[-3:]} for thousands, or {cell}0 for the fraction"
        )
    plain = cell.replace(",", ".") if marks == {","} else cell
    try:
        return float(plain.replace("−", "-"))
    except ValueError:
        raise ValueError(
            f"{where}: {name} must be a plain number such as -1500.25, not {cell!r:.80}. "
            f"Remarks go in a line, or a column, that starts with {REMARK}"
        ) from None
