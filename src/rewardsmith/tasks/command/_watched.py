"""The files that make a command the program that it is, so that a run notices an edit."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from .._digests import MAX_FILES, script_digests

HEAD_BYTES = 2**24  # of a file, which with its size stand for a checkpoint of any length
SEPARATORS = re.compile(r"""[\s=,;:'"()]+""")
HYDRA_CONFIGS = re.compile(rb"""config_path\s*=\s*["']([^"'\n]+)["']""")
# No training writes these. Another file that a command names may be its output.
SOURCES = ".py", ".sh", ".yaml", ".yml", ".toml", ".gin", ".cfg", ".ini", ".xml", ".urdf"


def digests(root: Path, words: Sequence[str], patterns: Sequence[str]) -> dict[str, str]:
    """Return a digest of each file that the words name or that matches a pattern.

    A Python script brings what it imports from its folder and its Hydra configs, and a shell
    script brings the sources that it names.
    """
    found: dict[str, str] = {}
    waiting = [*_named(root, words), *matching(root, patterns)]
    seen: set[Path] = set()
    while waiting and len(seen) < MAX_FILES:
        path, package_root = waiting.pop()
        if path in seen or not os.access(path, os.R_OK):
            continue
        seen.add(path)
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        if path.suffix == ".py":
            for name, digest in script_digests(path, head, package_root).items():
                found[_name(package_root / name if name else path, root)] = digest
            for folder in HYDRA_CONFIGS.findall(head):
                waiting += _configs(path.parent / os.fsdecode(folder))
            continue
        digest = hashlib.sha256(b"%d %b" % (path.stat().st_size, head)).hexdigest()[:16]
        found[_name(path, root)] = digest
        if path.suffix == ".sh":
            named = _named(root, head.decode(errors="replace").split())
            waiting += [each for each in named if each[0].suffix in SOURCES]
    return dict(sorted(found.items()))


def matching(root: Path, patterns: Iterable[str]) -> Iterator[tuple[Path, Path]]:
    """Yield each file with its folder. A pattern that names a folder takes all its sources."""
    for pattern in patterns:
        whole = root / pattern
        for path in Path(whole.anchor).glob(str(whole.relative_to(whole.anchor))):
            within = (each for each in path.rglob("*") if each.suffix in SOURCES)
            files = islice(within, MAX_FILES) if path.is_dir() else [path]
            yield from ((each, each.parent) for each in files if each.is_file())


def _named(root: Path, words: Sequence[str]) -> Iterator[tuple[Path, Path]]:
    """Yield each file that a word or a part of one names, with where its imports start."""
    parts = [part for word in words for part in SEPARATORS.split(word)]
    for part in {*words, *parts, *(word.partition("=")[2] for word in words)}:
        path = root / os.path.expanduser(part)  # noqa: PTH111 (pathlib's raises for ~unknown)
        if os.path.isfile(path):  # noqa: PTH113 (pathlib's raises for text too long to be a name)
            yield path, path.parent
    for option, value in pairwise(parts):
        if option == "-m" and all(map(str.isidentifier, value.split("."))):
            module = root.joinpath(*value.split("."))
            files = module.with_suffix(".py"), module / "__main__.py"
            yield from ((each, root) for each in files if each.is_file())
        elif option in ("--config-path", "--config-dir") and value:
            yield from _configs(root / value)


def _configs(folder: Path) -> list[tuple[Path, Path]]:
    """Return a folder's configs and its groups', but not the copies that Hydra leaves of them."""
    levels = "", "[!.]*/", "[!.]*/[!.]*/"
    files = (each for level in levels for each in sorted(folder.glob(f"{level}*.y*ml")))
    return [(each, each.parent) for each in islice(files, MAX_FILES // 2) if each.is_file()]


def _name(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
