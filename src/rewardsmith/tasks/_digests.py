"""Digests of the user's code. They change with what it does, and not with comments or layout."""

import ast
import hashlib
import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path

from rewardsmith import _files

FREE_KEYWORDS = ("isolate", "timeout")  # of a Task, which may change while a run is stopped
MAX_FILES = 500


def script_digests(script: Path, text: str | bytes, root: Path | None = None) -> dict[str, str]:
    """Return a digest of a script, and of the modules that it imports from its folder or root."""
    root = root or script.parent
    found = {script: _parsed(text)}
    waiting = [script]
    while waiting and len(found) < MAX_FILES:
        file = waiting.pop()
        for path in _imports(found[file], file, root):
            if path not in found and path.is_file():
                found[path] = _parsed(_files.read_bytes(path))
                waiting.append(path)
    # The script itself has no name here, because it may be renamed.
    names = {path: path.relative_to(root).as_posix() for path in found} | {script: ""}
    return {names[path]: _digest(tree) for path, tree in found.items()}


def function_digest(function: object) -> dict[str, str]:
    """Return a digest of a function or class, or nothing if its source is not to be had."""
    if str(getattr(function, "__module__", "")).startswith("rewardsmith."):
        return {}
    try:
        source = inspect.getsource(function)  # type: ignore[arg-type]
    except OSError, TypeError:
        return {}
    return {f"{getattr(function, '__name__', '')}()": _digest(_parsed(textwrap.dedent(source)))}


def _parsed(text: str | bytes) -> ast.Module:
    try:
        return ast.parse(text)
    except SyntaxError, ValueError:  # another Python's, or a lambda's part of a line
        return ast.Module([ast.Expr(ast.Constant(text))], [])


def _digest(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).lower().endswith("task"):
            node.keywords = [each for each in node.keywords if each.arg not in FREE_KEYWORDS]
    return hashlib.sha256(ast.unparse(tree).encode(errors="replace")).hexdigest()[:16]


def _imports(tree: ast.Module, file: Path, root: Path) -> Iterator[Path]:
    """Yield each file under ``root`` that an import might mean."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                path = file.parents[min(level, len(file.parents)) - 1] if level else root
                for part in filter(None, f"{module}.{alias.name}".split(".")):
                    path /= part
                    if path.is_relative_to(root):
                        yield from (path / "__init__.py", path.with_name(f"{part}.py"))
