"""The numbers in a log of text: a table, JSON lines, or whatever a trainer prints."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rewardsmith import _checks, _files

from ._process import COLOURS

type Point = tuple[str, float, float]  # its tag, step and value
type Row = tuple[int, dict[str, Any]]  # its line, and its cells by tag

MAX_LINE = 2**23  # characters; a longer one comes in pieces
MAX_WHOLE_JSON = 2**24  # bytes
MAX_TITLE_LINES = 100
DELIMITERS = ",;\t"
UNMEASURED = {"", "-", "na", "n/a", "none", "null"}
TRUTHS = {"true": 1.0, "false": 0.0}
WRAPPED = re.compile(r"[\w.]*[(\[]+([^,()\[\]]+)[)\]]*(?:, \w+=.*)?")  # as in tensor(0.5)


def lines_of(path: Path) -> Iterator[str]:
    with path.open("rb") as start:
        encoding = json.detect_encoding(start.read(4))
    with path.open(encoding=encoding, errors="replace") as file:
        yield from iter(partial(file.readline, MAX_LINE), "")


def number(cell: object, tag: str, line: int) -> float | None:
    """Return a cell's value, or None if it says that nothing was measured."""
    try:
        return float(cell)  # type: ignore[arg-type]
    except TypeError, ValueError, OverflowError:
        text = str(cell).strip("\0 \t").lower()
    if text in UNMEASURED or text in TRUTHS:
        return TRUTHS.get(text)
    if inner := WRAPPED.fullmatch(text):
        return number(inner[1], tag, line)
    raise ValueError(f"line {line}: {tag} is {_checks.brief(cell)}, which is not a number")


def row_points(rows: Iterable[Row], score: str, step: str | None) -> Iterator[Point]:
    """Without a column of steps, a row belongs to the next score."""
    n_scores = 0
    for line, cells in rows:
        at = number(cells.pop(step, None), step, line) if step else n_scores
        for tag, cell in cells.items():
            if (value := number(cell, tag, line)) is None:
                continue
            if at is None or not abs(at) < 1e300:
                raise ValueError(f"line {line} has {tag}, but no {step}")
            n_scores += tag == score
            yield tag, at, value


def table_rows(path: Path, score: str, tags: Collection[str]) -> Iterator[Row]:
    """The header is the row that names the score. It may follow a title, and come again."""
    lines = lines_of(path)
    n_titles, header, delimiter = next(
        (each for each in _headers(lines) if _columns(each[1], [score])), (0, [], ",")
    )
    is_whole = True

    def followed() -> Iterator[str]:
        nonlocal is_whole
        for line in lines:
            is_whole = line.endswith("\n")
            yield line

    reader = csv.reader(followed(), delimiter=delimiter, skipinitialspace=True)
    columns, above = _columns(header, tags), ""
    title = header[columns[score]] if header else ""
    for cells in reader if header else ():
        if not is_whole and cells and (len(cells) < len(header) or _is_cut(cells[-1], above)):
            cells.pop()
        if title in map(str.strip, cells):
            header = _names(cells)
            columns = _columns(header, tags)
        # A row that is too long began as a torn one.
        elif cells and not (cells[0].startswith("#") or any(cells[len(header) :])):
            above = cells[-1] or above
            row = {tag: cells[at] for tag, at in columns.items() if at < len(cells)}
            yield n_titles + reader.line_num, row


def table_names(path: Path) -> list[str]:
    """Return the cells of the likeliest header: the row with the most that begin with a letter."""
    rows = (names for _, names, _ in _headers(lines_of(path)))
    return max(rows, key=lambda names: sum(x[:1].isalpha() for x in names), default=[])


def _headers(lines: Iterator[str]) -> Iterator[tuple[int, list[str], str]]:
    for at, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
        for delimiter in DELIMITERS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                yield at, _names(cells), delimiter


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().removeprefix("#").strip() for cell in cells]


def _columns(header: list[str], tags: Collection[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for tag in tags:
        same = [at for at, name in enumerate(header) if name == tag]
        same = same or [at for at, name in enumerate(header) if name.lower() == tag.lower()]
        if len(same) > 1:
            raise ValueError(f"two columns are named {tag}")
        if same:
            columns[tag] = same[0]
    return columns


def _is_cut(last: str, before: str) -> bool:
    """Whether the number with which a file breaks off may be only the first digits of one."""
    return len(last) < len(before) or last.endswith((".", "e", "E", "-", "+"))


def json_rows(path: Path, tags: Collection[str] | None) -> Iterator[Row]:
    """A nested key is named by its path, with / or . between the parts."""
    spelled = {tag.replace(".", "/"): tag for tag in tags or ()}
    for line, record in _json_records(path):
        cells = _flattened(record, "")
        if tags is None:
            yield line, dict(cells)
        else:
            yield line, {tag: x for key, x in cells if (tag := spelled.get(key.replace(".", "/")))}


def _json_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    texts: Iterable[str] = lines_of(path)
    with suppress(ValueError, RecursionError):
        json.loads(whole := _files.read_text(path, MAX_WHOLE_JSON))
        texts = [whole]
    for line, text in enumerate(texts, 1):
        try:
            found = json.loads(text)
        except (ValueError, RecursionError) as error:
            if text.startswith("{") and text.count("{") == text.count("}"):
                raise ValueError(f"line {line} is not JSON: {error}") from None
            continue  # it is torn, or no record
        records = found if isinstance(found, list) else [found]
        yield from ((line, each) for each in records if isinstance(each, dict))


def _flattened(record: Mapping[str, Any], prefix: str) -> Iterable[tuple[str, Any]]:
    if not prefix and dict not in map(type, record.values()):
        return record.items()
    return chain.from_iterable(
        _flattened(value, f"{prefix}{key}/") if isinstance(value, dict) else [(prefix + key, value)]
        for key, value in record.items()
    )


def printed_points(path: Path, patterns: Collection[str]) -> Iterator[Point]:
    """Yield what the one group of each pattern catches. Printed lines have no steps."""
    compiled = {each: re.compile(each) for each in patterns}
    before = dict.fromkeys(patterns, "")
    for line, text in enumerate(lines_of(path), 1):
        plain = COLOURS.sub("", text) if "\x1b" in text else text
        for tag, pattern in compiled.items():
            for found in pattern.finditer(plain) if pattern.search(plain) else ():
                if found.end(1) == len(plain) and _is_cut(found[1], before[tag]):
                    continue
                if (value := number(found[1], tag, line)) is not None:
                    before[tag] = found[1]
                    yield tag, 0, value
