"""Compiling the driver around one world's functions, or loading it from Numba's cache."""

import linecache
import re
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from rewardsmith.kernels import jit
from rewardsmith.kernels.fingerprint import fingerprint

from . import _driver, _layouts
from ._inlining import InliningPipeline
from ._intrinsics import constant
from ._world import World

MAX_COPIED = (
    512  # numbers in a state, its inputs and its outputs; more are slow to compile by field
)
OPTIONS = {"error_model": "numpy"}  # dividing by zero gives an infinity, as in CPython with NumPy
INLINED = {
    "forceinline": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": InliningPipeline,
}

_STATE_TYPE = r"Record\(.*?;(True|False)\)"
_ADDRESS, _FLOATS, _INT = types.voidptr, types.CPointer(types.float32), types.intc
HOOKS = {
    _driver.reset_hook: types.void(_ADDRESS, _ADDRESS, _INT, types.uint64),
    _driver.observe_hook: types.void(_ADDRESS, _ADDRESS, _INT, _FLOATS),
    _driver.step_hook: _INT(_ADDRESS, _ADDRESS, _ADDRESS, _INT, _FLOATS, types.CPointer(_INT)),
    _driver.outcome_hook: types.void(_ADDRESS, _INT, types.CPointer(types.float64)),
    _driver.relocate_hook: types.void(_ADDRESS, _INT, _INT),
}


class MachineCode(NamedTuple):
    hooks: tuple[Any, ...]  # as C functions, in the order of HOOKS
    is_vectorised: bool


def build(world: World, constants: Mapping[str, Any]) -> MachineCode:
    """Compile a world, given the values of the driver's constants.

    Its agents lie by field if LLVM then vectorises both loops. If not, that would slow it down.
    """
    builder = _Builder(world, constants)
    sizes = world.dtype, constants["N_INPUTS"], constants["N_OUTPUTS"], constants["LANES"]
    by_field = builder.scope(_layouts.by_field(*sizes))

    def vectorises() -> bool:
        if _layouts.count_numbers(world.dtype) + sizes[1] + sizes[2] > MAX_COPIED:
            return False
        loops = _driver.observe_hook, _driver.step_hook
        return all(_layouts.has_vectors(builder.hook(x, by_field, cache=False)) for x in loops)

    is_vectorised = builder.remembered(vectorises)
    scope = by_field if is_vectorised else builder.scope(_layouts.by_agent(*sizes))
    return MachineCode(tuple(builder.hook(hook, scope) for hook in HOOKS), is_vectorised)


class _Builder:
    def __init__(self, world: World, constants: Mapping[str, Any]) -> None:
        self._key = fingerprint(
            *world.functions.values(), *constants.items(), world.dtype, version("rewardsmith")
        )
        compiler = jit.Compiler(lambda function: self._inlined(function, boundscheck=True))
        self._names = vars(_driver) | dict(constants)
        self._names |= {role: compiler(function) for role, function in world.functions.items()}
        self._extras = _driver.without_data if world.data is None else _driver.with_data

    def scope(self, layout: _layouts.Layout) -> dict[str, Any]:
        """Return the driver's names, bound to this world and layout."""
        scope = dict(self._names)
        for name, function in layout._asdict().items():
            is_plain = isinstance(function, FunctionType)
            scope[name] = self._inlined(function) if is_plain else function
        scope["extras"] = self._inlined(FunctionType(self._extras.__code__, scope))
        for helper in _driver.HELPERS:
            scope[helper.__name__] = self._inlined(FunctionType(helper.__code__, scope))
        return scope

    def hook(self, hook: Any, scope: dict[str, Any], *, cache: bool = True) -> Any:
        try:
            return self._c_function(hook, scope, HOOKS[hook], cache)
        except (NumbaError, UnsupportedBytecodeError) as error:
            role = hook.__name__.removesuffix("_hook")
            raise ValueError(_explained(role, str(error))) from error

    def remembered(self, question: Callable[[], bool]) -> bool:
        """Ask only if no answer is in Numba's cache, where it is a function that returns it."""
        scope = {"__name__": __name__, "answer": constant(question)}
        return bool(self._c_function(_driver.recall, scope, types.boolean(), True).ctypes())

    def _c_function(self, function: Any, scope: dict[str, Any], signature: Any, cache: bool) -> Any:
        bound = FunctionType(function.__code__, scope)
        bound.__qualname__ += f"_{self._key}"  # Numba names the cache's files after this
        return numba.cfunc(signature, cache=cache and self._key is not None, **OPTIONS)(bound)

    def _inlined(self, function: FunctionType, **options: Any) -> Any:
        function.__module__ = __name__  # loading from the cache imports it; the user's may not be
        function.__qualname__ += f"_{self._key}"  # keeps the symbols of cached worlds apart
        return numba.njit(function, **INLINED, **OPTIONS, **options)


def _explained(role: str, report: str) -> str:
    """Cut Numba's report down to the cause and the innermost line of the user's that it names."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", report)
    report = report.split("raised a specific error:", 1)[-1]  # it was met inside `raises`
    lines = (re.sub(r"^\w+Error: ", "", line.strip()) for line in report.splitlines())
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
