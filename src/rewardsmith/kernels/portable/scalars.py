"""The types and primitives of portable code in CPython; ``native/scalars.pxi`` has them in C."""

from collections.abc import Callable
from types import CodeType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

i32: TypeAlias = int
f32: TypeAlias = np.float32
f64: TypeAlias = np.float64
Ints: TypeAlias = NDArray[Any]  # int32
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
LaneInts: TypeAlias = Ints  # one per lane; C stores them inside the struct

_PORTABLE: set[CodeType] = set()  # by their code, which the copies that Numba compiles share


def portable[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function that counts in 32 bits, stays within its arrays and multiplies by ``mul``.

    On a GPU, any other function gets Numba's 64 bits, and has its indices and products guarded.
    """
    _PORTABLE.add(function.__code__)
    return function


def is_portable(function: Callable[..., Any]) -> bool:
    return function.__code__ in _PORTABLE


def mul(a: f32, b: f32) -> f32:
    """Return a product that is rounded by itself and never fused with an addition."""
    return a * b


def bits_of(value: f32) -> i32:
    """Return the IEEE 754 bits of a float."""
    return np.float32(value).view(np.int32)  # type: ignore[return-value]


def from_bits(bits: i32) -> f32:
    """Return the float that has these IEEE 754 bits."""
    return np.int32(bits).view(np.float32)


def bits_of_double(value: float) -> int:
    return np.float64(value).view(np.int64)  # type: ignore[return-value]


def double_from_bits(bits: int) -> float:
    return np.int64(bits).view(np.float64)
