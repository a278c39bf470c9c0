"""A tree's value for numbers, NumPy arrays or PyTorch tensors.

The arithmetic is IEEE's, and a value that ends up infinite, undefined or beyond ±1e30 counts as 0.
"""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks
from rewardsmith.kernels import core

from .expression import Tree, walk

type Doubles = NDArray[np.float64]

NUMBER_TYPES = float, int, np.floating, np.integer, np.bool_
TORCH_NAMES = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "div", "**": "pow", "not": "logical_not"},
    **{"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"},
    **{"min": "minimum", "max": "maximum"},
}


class Evaluator:
    """A tree, ready to be given exactly these signals."""

    def __init__(self, tree: Tree, signals: Sequence[str]) -> None:
        self.signals = tuple(signals)
        self._tree = tree
        self.bytecode = core.Bytecode(
            list(map(_instruction, walk(tree))), self.signals, NUMBER_TYPES
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._tree, self.signals)

    def __call__(self, given: dict[str, Any]) -> Any:
        """Return a number for numbers, and otherwise an array or tensor of their common shape."""
        if (value := self.bytecode.of_numbers(given)) is not None:
            return value
        for name in given.keys() - self.signals:
            raise _checks.unknown("signal", name, self.signals)
        for name in self.signals:
            if name not in given:
                raise ValueError(f"the signal {name} was not given")
        torch = sys.modules.get("torch")
        if torch and any(map(torch.is_tensor, given.values())):
            return _of_tensors(torch, self._tree, given)
        table = self.table(given)
        values = self.of_rows(table.reshape(-1, len(self.signals))).reshape(table.shape[:-1])
        kinds = {getattr(each, "dtype", None) for each in given.values()}
        is_single = np.dtype(np.float32) in kinds and np.dtype(np.float64) not in kinds
        return values.astype(np.float32) if is_single else values

    def table(self, given: dict[str, Any]) -> Doubles:
        """Return the signals side by side, as [..., signal]."""
        arrays = {name: _array(name, given[name]) for name in self.signals}
        shapes = _common_shape({name: each.shape for name, each in arrays.items()})
        table = np.empty((*shapes, len(arrays)))
        for column, array in enumerate(arrays.values()):
            table[..., column] = array
        return table

    def of_rows(self, rows: Doubles) -> Doubles:
        """Return the value for each of [row, signal]."""
        values = np.empty(len(rows))
        self.bytecode.of_rows(np.ascontiguousarray(rows, np.float64), values)
        return values


def _instruction(part: Tree) -> tuple[str, Any]:
    if isinstance(part, tuple):
        return part[0], None
    return "signal" if isinstance(part, str) else "number", part


def _array(name: str, value: Any) -> NDArray[Any]:
    array = np.asarray(value.detach().cpu().double() if hasattr(value, "detach") else value)
    if array.dtype.kind not in "biuf":
        raise ValueError(
            f"the signal {name} must be a number or an array of them, not {_checks.brief(value)}"
        )
    return array


def _common_shape(shapes: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    """Arrays must be alike, since broadcasting (n,) against (n, 1) would pay n × n in silence."""
    distinct = {shape for shape in shapes.values() if shape}
    if len(distinct) > 1:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"the signals that are arrays must have one shape, not {listed}")
    return distinct.pop() if distinct else ()


def _of_tensors(torch: Any, tree: Tree, given: dict[str, Any]) -> Any:
    """Work on the tensors' own device, and never wait for it."""
    tensors = list(filter(torch.is_tensor, given.values()))
    kind = torch.float64 if any(x.dtype == torch.float64 for x in tensors) else torch.float32
    like = {"dtype": kind, "device": max(tensors, key=lambda each: each.ndim).device}
    known = {name: x if torch.is_tensor(x) else _array(name, x) for name, x in given.items()}
    shape = _common_shape({name: tuple(each.shape) for name, each in known.items()})

    def value_of(part: Tree) -> Any:
        if not isinstance(part, tuple):
            leaf: Any = known[part] if isinstance(part, str) else part
            if torch.is_tensor(leaf) or np.ndim(leaf):
                return torch.as_tensor(leaf, **like).detach()
            return torch.full((), float(leaf), **like)
        name, first, *others = part[0], *map(value_of, part[1:])
        if name in ("if", "and", "or"):
            branches = {"if": others, "and": [others[0], first], "or": [first, others[0]]}
            return torch.where(first != 0, *branches[name])
        return getattr(torch, TORCH_NAMES.get(name) or name)(first, *others).to(kind)

    value = value_of(tree).expand(shape)
    return torch.where(value.abs() < core.MAX_BONUS, value, 0.0)
