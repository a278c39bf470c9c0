"""Reading users' small files, and writing files so that no interruption leaves half of one."""

import json
import os
from pathlib import Path
from typing import Any

MAX_BYTES = 64 * 2**20


def read_bytes(path: Path) -> bytes:
    """Return a file's contents, or raise a ``ValueError`` that says why not."""
    try:
        with path.open("rb") as file:
            contents = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    if len(contents) > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB")
    return contents


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text; save it as that ({error})") from None


def read_json(path: Path) -> Any:
    contents = read_bytes(path)
    try:
        return json.loads(contents)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON: {error}") from None


def replace(path: Path, contents: bytes) -> None:
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
