"""Reading users' small files, and writing files so that no interruption leaves half of one."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from . import _checks

type PathLike = str | os.PathLike[str]

MAX_BYTES = 64 * 2**20


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Return a file's contents, or raise a ``ValueError`` that says why not."""
    try:
        with path.open("rb") as file:
            contents = file.read(limit + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    if len(contents) > limit:
        size = f"{limit // 2**20} MB" if limit >= 2**20 else f"{limit:,} bytes"
        raise ValueError(f"{path}: the file is larger than the limit of {size}")
    return contents


def read_text(path: Path, limit: int = MAX_BYTES, errors: str = "strict") -> str:
    """Return the text of a file in UTF-8, UTF-16 or UTF-32, less any byte-order mark.

    ``errors="replace"`` suits a format in which only remarks may hold anything but ASCII.
    """
    contents = read_bytes(path, limit)
    try:
        return contents.decode(json.detect_encoding(contents), errors)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not Unicode text; save it as UTF-8 ({error})") from None


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text, object_pairs_hook=_without_twins)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON: {error}") from None


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a key with two values, of which ``json`` would silently keep the last."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if fields[key] is not value and fields[key] != value:
                raise ValueError(f"the key {_checks.brief(key)} has two values; remove one")
    return fields


def replace(path: Path, contents: bytes) -> None:
    """Write a file whole or not at all, also while another thread or process writes it."""
    with draft_of(path) as draft, draft.open("wb") as file:
        file.write(contents)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Give a file to write, which takes the place of ``path`` if all goes well."""
    draft = path.with_name(f".{path.name[:40]}.{os.urandom(6).hex()}.draft")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if not error.errno:
            raise OSError(f"{path}: {error}") from None
        error.filename, error.filename2 = str(path), None  # the user knows nothing of the draft
        raise
    finally:
        with suppress(OSError):
            draft.unlink()
