"""Compiling the portable rules with Numba, from the same files that Cython compiles."""

from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from . import portable


class Compiler:
    """Compiles portable functions, and all that they call, leaving the originals as they are.

    Args:
        decorator: Compiles one function, such as ``numba.njit``.
        swaps: Replacements for primitives of ``portable.scalars``, such as an unfused ``mul``.
    """

    def __init__(
        self, decorator: Callable[[Any], Any], swaps: Mapping[Any, Any] | None = None
    ) -> None:
        self._decorator = decorator
        self._compiled = dict(swaps or {})

    def __call__(self, function: Any) -> Any:
        if function not in self._compiled:
            scope = dict(function.__globals__)
            for name in function.__code__.co_names:
                callee = scope.get(name)
                if getattr(callee, "__module__", "").startswith(portable.__name__):
                    scope[name] = self(callee)
            self._compiled[function] = self._decorator(FunctionType(function.__code__, scope))
        return self._compiled[function]
