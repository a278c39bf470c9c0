"""Compiling the driver around one world's functions, or loading it from Numba's cache."""

import linecache
import re
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from rewardsmith.kernels import jit
from rewardsmith.kernels.fingerprint import fingerprint

from . import _driver
from ._world import World

OPTIONS = {"error_model": "numpy"}  # dividing by zero gives an infinity, as in CPython with NumPy

_STATE_TYPE = r"Record\(.*?;(True|False)\)"
_SHARED = types.voidptr, types.voidptr, types.voidptr
_FLOATS = types.CPointer(types.float32)
HOOKS = {
    _driver.reset_hook: types.void(*_SHARED, types.intc, types.uint64),
    _driver.observe_hook: types.void(*_SHARED, _FLOATS),
    _driver.step_hook: types.intc(*_SHARED, _FLOATS, types.CPointer(types.intc)),
    _driver.outcome_hook: types.void(*_SHARED, types.intc, types.CPointer(types.float64)),
}


def build(world: World, constants: Mapping[str, Any]) -> tuple[Any, ...]:
    """Return the four hooks as C functions, given the values of the driver's constants."""
    key = fingerprint(*world.functions.values(), *constants.items(), version("rewardsmith"))

    def inlined(function: FunctionType, **options: Any) -> Any:
        function.__module__ = __name__  # loading from the cache imports it; the user's may not be
        function.__qualname__ += f"_{key}"  # keeps the symbols of cached worlds apart
        return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **OPTIONS, **options)

    compiler = jit.Compiler(lambda function: inlined(function, boundscheck=True))
    scope = vars(_driver) | dict(constants)
    scope |= {role: compiler(function) for role, function in world.functions.items()}
    extras = _driver.without_data if world.data is None else _driver.with_data
    scope["extras"] = inlined(FunctionType(extras.__code__, scope))
    for helper in _driver.HELPERS:
        scope[helper.__name__] = inlined(FunctionType(helper.__code__, scope))

    hooks = []
    for hook, signature in HOOKS.items():
        bound = FunctionType(hook.__code__, scope)
        bound.__qualname__ += f"_{key}"  # Numba names the cache's files after this
        try:
            hooks.append(numba.cfunc(signature, cache=key is not None, **OPTIONS)(bound))
        except (NumbaError, UnsupportedBytecodeError) as error:
            role = hook.__name__.removesuffix("_hook")
            raise ValueError(_explained(role, str(error))) from error
    return tuple(hooks)


def _explained(role: str, report: str) -> str:
    """Cut Numba's report down to the cause and the innermost line of the user's that it names."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", report)
    lines = (line.strip() for line in report.splitlines())
    cause = [line for line in lines if line and not line.startswith("Failed in ")]
    cause = cause[:2] if cause[0].endswith(":") else cause[:1]
    message = f"Numba cannot compile {role}: {re.sub(_STATE_TYPE, 'the state', ' '.join(cause))}"
    if "setitem(readonly" in message:
        message = f"{role} writes to outputs or data, which it may only read"
    places = re.findall(r'File "(.+)", line (\d+):', report)
    for file, line in places:
        if Path(file).name != Path(_driver.__file__).name and "numba" not in Path(file).parts:
            message += f"\n  {file}, line {line}: {linecache.getline(file, int(line)).strip()}"
            break
    return f"{message}\nA world may use numbers, arrays, math, NumPy and other plain functions."
