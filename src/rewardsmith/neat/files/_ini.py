"""The sections and entries of an INI file, with the line numbers that configparser drops."""

import io
import re
from pathlib import Path
from typing import NamedTuple

from rewardsmith import _files

MAX_BYTES = 100_000  # a config with every key and ample comments has 5,000


class Line(NamedTuple):
    number: int
    key: str | None  # in lower case; None if the line is not `key = value`
    text: str  # the value, or else the whole line


class Section(NamedTuple):
    name: str  # empty for whatever comes before the first header
    number: int
    lines: list[Line]


def read_sections(path: Path) -> list[Section]:
    """Split a file into sections, less its comments. An indented line may continue a value."""
    text = _files.read_text(path, MAX_BYTES, errors="replace")
    if "\0" in text:
        raise ValueError(f"{path} is not a text file, so it is not a neat-python config")
    sections = [Section("", 1, [])]
    for number, raw in enumerate(io.StringIO(text, newline=None), 1):
        line = re.split("[#;]", raw, maxsplit=1)[0].strip()
        lines = sections[-1].lines
        key, *value = re.split("[=:]", line, maxsplit=1)
        if line.startswith("[") and line.endswith("]"):
            sections.append(Section(line[1:-1].strip(), number, []))
        elif value:
            lines.append(Line(number, key.strip().lower(), value[0].strip()))
        elif line and raw[0].isspace() and lines:
            lines[-1] = lines[-1]._replace(text=f"{lines[-1].text} {line}".strip())
        elif line:
            lines.append(Line(number, None, line))
    return sections
