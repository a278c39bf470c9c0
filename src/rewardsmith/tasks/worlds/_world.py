"""A world as the user describes it."""

import copy
import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from rewardsmith import _checks
from rewardsmith.kernels.jit import Compiler, is_own_function, plain

from ._math import SWAPS

MAX_STEPS = 10_000_000
MAX_STATE_BYTES = 1 << 20

ARGUMENTS = {
    "reset": ("state", "random"),
    "observe": ("state", "inputs"),
    "step": ("state", "outputs", "random"),
}
# What the driver keeps beside the user's fields.
OWN_FIELDS = [("_random", np.uint64, (1,)), ("_steps", np.int32), ("_running", np.int32)]


class World:
    """The rules for one agent, as plain functions of its state.

    Args:
        reset: ``reset(state, random)`` starts an episode, from a state of zeros.
        observe: ``observe(state, inputs)`` fills the network's inputs, which start as zeros.
        step: ``step(state, outputs, random)`` acts, and returns True if the episode has ended.
        state: Each field's type, such as ``float``, ``np.int32`` or ``(float, 3)`` for an array.
        max_steps: Ends an episode that ``step`` has not ended.
        data: An array that no agent changes, such as a map. Each function then takes it last.
        seeded: False gives every episode the same ``random``, so an unchanged genome rests.

    Raises:
        ValueError: A function takes other arguments, or a field is not made of numbers.
    """

    def __init__(
        self,
        reset: Callable[..., object],
        observe: Callable[..., object],
        step: Callable[..., object],
        *,
        state: Mapping[str, DTypeLike],
        max_steps: int,
        data: ArrayLike | None = None,
        seeded: bool = True,
    ) -> None:
        self.max_steps = _checks.whole("max_steps", max_steps, 1, MAX_STEPS)
        self.seeded = bool(seeded)
        self.data = None if data is None else _frozen(data)
        self.functions = {
            role: _checked(role, function, has_data=data is not None)
            for role, function in zip(ARGUMENTS, (reset, observe, step), strict=True)
        }
        if not isinstance(state, Mapping) or not state:
            raise ValueError(f'state must map names to types, as in {{"x": float}}, not {state!r}')
        self.fields = list(state)
        fields = [(name, _field_type(name, kind)) for name, kind in state.items()]
        self.dtype = np.dtype([*fields, *OWN_FIELDS], align=True)
        _checks.whole("the state's size in bytes", self.dtype.itemsize, 1, MAX_STATE_BYTES)

    def with_own_math(self) -> Self:
        """Return the world as it is trained: with our ``math.sin`` and its kin, at every depth."""
        twin, swapped = copy.copy(self), Compiler(lambda function: function, SWAPS)
        twin.functions = {role: swapped(function) for role, function in self.functions.items()}
        return twin

    def number_field(self, what: str, name: object) -> str:
        """Return the name of a field that holds one number."""
        if name not in self.fields:
            raise ValueError(
                f"{what} is read from the state: {_checks.unknown('field', name, self.fields)}"
            )
        if self.dtype[str(name)].shape:
            raise ValueError(f"{what} must be one number, but the field {name} is an array")
        return str(name)


def _checked(role: str, function: Any, *, has_data: bool) -> Any:
    wanted: Sequence[str] = ARGUMENTS[role] + ("data",) * has_data
    form = f"{role}({', '.join(wanted)})"
    if not is_own_function(function):
        raise ValueError(f"{role} must be a plain function, {form}, not {function!r}")
    function = plain(function)
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    names = list(signature.parameters)
    is_shuffled = any(name in wanted and wanted.index(name) != at for at, name in enumerate(names))
    if not len(names) == function.__code__.co_argcount == len(wanted) or is_shuffled:
        hint = "; it is given data only if World is" if "data" in names and not has_data else ""
        raise ValueError(
            f"{role} must take the form {form}, but {function.__name__} takes "
            f"({', '.join(names)}){hint}"
        )
    return function


def _field_type(name: object, kind: DTypeLike) -> np.dtype[Any]:
    if not (isinstance(name, str) and name.isidentifier()) or name.startswith("_"):
        raise ValueError(f"a field's name must be an identifier with no leading _, not {name!r}")
    wrong = ValueError(
        f"the field {name} needs a type such as float, int, bool, np.float32 or (float, 3), "
        f"not {kind!r}"
    )
    try:
        dtype = np.dtype(kind)
    except TypeError, ValueError:
        raise wrong from None
    if kind is None or not _is_numeric(dtype.base) or not dtype.itemsize:
        raise wrong
    return dtype


def _is_numeric(dtype: np.dtype[Any]) -> bool:
    return dtype.isnative and (dtype.kind in "biu" or dtype in (np.float32, np.float64))


def _frozen(data: ArrayLike) -> np.ndarray[Any, Any]:
    array = np.array(data, order="C", ndmin=1)
    if not _is_numeric(array.dtype):
        raise ValueError(f"data must be an array of numbers, not of {array.dtype}")
    array.flags.writeable = False
    return array
