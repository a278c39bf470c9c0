"""Compiling plain Python with Numba: the portable rules, and users' worlds."""

import dis
from collections.abc import Callable, Iterator, Mapping
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

LIBRARIES = {"numba", "numpy", "scipy"}  # whose functions Numba has its own versions of


class Compiler:
    """Compiles plain functions, and all that they call, leaving the originals as they are.

    Args:
        decorator: Compiles one function when it is first called, such as ``numba.njit``.
        swaps: Replacements for what the functions call, such as an unfused ``scalars.mul``.
    """

    def __init__(
        self, decorator: Callable[[Any], Any], swaps: Mapping[Any, Any] | None = None
    ) -> None:
        self._decorator = decorator
        self._swaps = {_identity(old): new for old, new in (swaps or {}).items()}
        self._compiled: dict[FunctionType, Any] = {}

    def __call__(self, function: Any) -> Any:
        function = plain(function)
        if function not in self._compiled:
            scope = dict(function.__globals__)
            cells = {name: CellType() for name in function.__code__.co_freevars}
            twin = FunctionType(
                function.__code__, scope, None, function.__defaults__, tuple(cells.values())
            )
            self._compiled[function] = self._decorator(twin)  # first, in case it calls itself
            for name, value in self._compiled_references(function).items():
                if name in cells:
                    cells[name].cell_contents = value
                else:
                    scope[name] = value
        return self._compiled[function]

    def _compiled_references(self, function: FunctionType) -> dict[str, Any]:
        """Return the names that a function reads. A module becomes a stand-in with what it uses."""
        names: dict[str, Any] = {}
        for (*modules, name), value in references(function).items():
            holder = names
            for module in modules:
                holder = vars(holder.setdefault(module, ModuleType(module)))
            if _identity(value) in self._swaps:
                holder.setdefault(name, self._swaps[_identity(value)])
            else:
                holder.setdefault(name, self(value) if is_own_function(value) else value)
        return names


def _identity(value: object) -> int:
    """Know a function by its code, which its twins share."""
    return id(value.__code__ if isinstance(value, FunctionType) else value)


def plain(value: Any) -> Any:
    """Return the Python function behind one that Numba has decorated."""
    return getattr(value, "py_func", value) if callable(value) else value


def is_own_function(value: object) -> bool:
    function = plain(value)
    return isinstance(function, FunctionType) and not is_library(function.__module__)


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in LIBRARIES


def references(function: FunctionType) -> dict[tuple[str, ...], Any]:
    """Return what a function reads from outside itself, by dotted name, as in ``rules.LIVES``."""
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    found = {}
    for opname, name, attributes in _loads(function.__code__):
        if opname == "LOAD_DEREF" and name in cells:
            value = cells[name].cell_contents
        elif opname == "LOAD_GLOBAL" and name in function.__globals__:
            value = function.__globals__[name]
        else:
            continue
        path = [name]
        for attribute in attributes:
            is_own_module = isinstance(value, ModuleType) and not is_library(value.__name__)
            if not (is_own_module and hasattr(value, attribute)):
                break
            path.append(attribute)
            value = getattr(value, attribute)
        found[tuple(path)] = value
    return found


def _loads(code: CodeType) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each name that is loaded, with the attributes that are then taken of it."""
    loads: list[tuple[str, str, list[str]]] = []
    attributes: list[str] = []
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            attributes.append(instruction.argval)
        elif instruction.opname != "EXTENDED_ARG":
            attributes = []
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                loads.append((instruction.opname, instruction.argval, attributes))
    yield from loads
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _loads(constant)
