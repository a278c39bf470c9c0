"""A hash of all that compiled code depends on.

Numba's own cache looks only at the file of the outermost function, so it would miss an edit to a
helper in another file, or to a constant that was frozen into the code.
"""

import hashlib
import sys
from collections.abc import Iterator
from enum import Enum, EnumType
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from .jit import is_library, is_own_function, plain, references
from .portable.scalars import is_portable

SELF_DESCRIBING = int | float | complex | str | bytes | np.generic | np.dtype | Enum | None


class _OpaqueError(Exception):
    """A value could change without its description changing."""


def fingerprint(*values: object) -> str | None:
    """Return the hash, or None if the values include one whose contents cannot be seen."""
    try:
        return hashlib.sha256(repr(list(_describe(values, []))).encode()).hexdigest()[:24]
    except _OpaqueError:
        return None


def _describe(value: Any, seen: list[object]) -> Iterator[object]:
    if is_own_function(value):
        function = plain(value)
        if function in seen:
            yield seen.index(function)
        else:
            seen.append(function)
            parts = function.__code__, function.__defaults__, *references(function).items()
            yield is_portable(function), list(_describe(parts, seen))
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_freevars, value.co_exceptiontable
        yield value.co_argcount, value.co_varnames, list(_describe(value.co_consts, seen))
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", ()), [list(_describe(each, seen)) for each in value]
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, EnumType):
        yield list(value.__members__.items())
    elif isinstance(value, type) and issubclass(value, tuple):
        yield getattr(value, "_fields", ()), getattr(value, "_field_defaults", {})
    elif isinstance(value, SELF_DESCRIBING):
        yield value
    elif (isinstance(value, ModuleType) and is_library(value.__name__)) or isinstance(
        value, np.ufunc
    ):
        yield value.__name__
    elif _is_in_library(value):
        yield value.__module__, value.__name__
    else:
        raise _OpaqueError


def _is_in_library(value: Any) -> bool:
    """Say whether Python or a library offers this very object under its name."""
    module, name = getattr(value, "__module__", None), getattr(value, "__name__", "")
    is_known = is_library(module) or module in sys.stdlib_module_names
    return is_known and getattr(sys.modules.get(str(module)), name, None) is value
