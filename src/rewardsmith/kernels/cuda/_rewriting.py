"""Making a function act on the GPU as it does on the CPU, by rewriting Numba's IR of it.

A ``@portable`` function counts in 32 bits, as in C; Numba would widen every result to 64. In any
other, indices are checked and no product is fused with a sum; the compiler has neither option.
"""

import operator
from functools import partial
from typing import Any

import numpy as np
from numba_cuda_mlir import cuda, extending, types
from numba_cuda_mlir.numba_cuda.core import ir
from numba_cuda_mlir.numba_cuda.core.ir_utils import get_definition, guard

from ..portable.scalars import is_portable

ARITHMETIC = ("binop", "inplace_binop", "unary")
COMPARISONS = {operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt}
# A division by a power of two is compiled as a product.
PRODUCTS = {getattr(operator, at + name) for at in ("", "i") for name in ("mul", "pow", "truediv")}

overload = partial(extending.overload, strict=False, typing_registry=extending.typing_registry)


def rewritten(function: Any, state: np.dtype[Any]) -> Any:
    """Have a function rewritten when it is compiled. No other kernel in the process is touched."""
    function.array_fields = {name for name in state.names or () if state[name].shape}
    return function


@extending.intrinsic  # type: ignore[untyped-decorator]
def narrowed(_: Any, value: Any) -> Any:
    """Return an integer in 32 bits, and anything else as it is."""
    kind = types.int32 if isinstance(value, types.Integer) else value

    def lower(builder: Any, target: Any, arguments: Any, _: Any) -> None:
        wide = builder.load_var(arguments[0])
        narrow = wide if kind is value else builder.mlir_convert(wide, builder.get_mlir_type(kind))
        builder.store_var(target, narrow)

    return kind(value), lower


@extending.intrinsic  # type: ignore[untyped-decorator]
def address_of(_: Any, field: Any) -> Any:
    def lower(builder: Any, target: Any, arguments: Any, _: Any) -> None:
        builder.store_var(target, builder.load_var(arguments[0]))

    return types.CPointer(field.dtype)(field), lower


def as_array(value: Any) -> Any:
    """Return a record's array as an ordinary one, which has a length and can be sliced."""


@overload(as_array)  # type: ignore[untyped-decorator]
def _as_array(value: Any) -> Any:
    if not isinstance(value, types.NestedArray):
        return lambda value: value
    shape = value.shape
    return lambda value: cuda.carray(address_of(value), shape)


def rounded(value: Any) -> Any:
    """Return a product as it is, in such a way that it cannot be fused with an addition."""


@overload(rounded)  # type: ignore[untyped-decorator]
def _rounded(value: Any) -> Any:
    if value == types.float64:
        return lambda value: cuda.libdevice.dadd_rn(value, -0.0)
    if value == types.float32:
        return lambda value: cuda.libdevice.fadd_rn(value, np.float32(-0.0))
    return lambda value: value


def checked(container: Any, index: Any) -> Any:
    """Return an index that is in range. Else note an ``IndexError``, and return zeros."""


@overload(checked)  # type: ignore[untyped-decorator]
def _checked(container: Any, index: Any) -> Any:
    def one(container: Any, index: Any) -> Any:
        if not -len(container) <= index < len(container):
            raise IndexError
        return index

    def several(container: Any, index: Any) -> Any:
        for axis in range(len(index)):
            if not -container.shape[axis] <= index[axis] < container.shape[axis]:
                raise IndexError
        return index

    if isinstance(container, types.Array | types.UniTuple) and isinstance(index, types.Integer):
        return one
    is_place = isinstance(index, types.BaseTuple) and all(
        isinstance(each, types.Integer) for each in index
    )
    if isinstance(container, types.Array) and is_place:
        return several
    return lambda container, index: index


@extending.register_planner
class Rewriting(extending.WholeFunctionPlanner):  # type: ignore[misc]
    """Puts the functions above into each function that is to be ``rewritten``."""

    def run(self) -> bool:
        function = self.state.func_id.func
        if not hasattr(function, "array_fields"):
            return False
        rewrite = self._narrow if is_portable(function) else self._guard
        for block in self.state.func_ir.blocks.values():
            statements, block.body, self._block = block.body, [], block
            for statement in statements:
                rewrite(statement)
                block.body.append(statement)
        return True

    def _narrow(self, statement: Any) -> None:
        value: Any = statement.value if isinstance(statement, ir.Assign) else None
        if isinstance(value, ir.Const | ir.Global | ir.FreeVar) and type(value.value) is int:
            # Besides, a function would be compiled again for each literal that it is called with.
            statement.value = ir.Const(np.int32(value.value), value.loc)
        elif _is_expression(value, ARITHMETIC) and value.fn not in COMPARISONS:
            statement.value = self._call(narrowed, self._hold(value))

    def _guard(self, statement: Any) -> None:
        value: Any = statement.value if isinstance(statement, ir.Assign) else None
        if _is_expression(value, ARITHMETIC) and value.fn in PRODUCTS:
            statement.value = self._call(rounded, self._hold(value))
        elif _is_expression(value, ["getattr"]):
            if value.attr in self.state.func_id.func.array_fields:
                statement.value = self._call(as_array, self._hold(value))
        elif _is_expression(value, ["getitem"]) and not self._has_slice(value.index):
            value.index = self._hold(self._call(checked, value.value, value.index))
        elif _is_expression(value, ["static_getitem"]) and _is_place(value.index):
            self._check_constant(value.value, value.index)
        elif isinstance(statement, ir.SetItem) and not self._has_slice(statement.index):
            statement.index = self._hold(self._call(checked, statement.target, statement.index))
        elif isinstance(statement, ir.StaticSetItem) and _is_place(statement.index):
            self._check_constant(statement.target, statement.index)

    def _has_slice(self, index: Any) -> bool:
        """Say whether an index holds a slice, which this compiler cannot pass to ``checked``."""
        made = guard(get_definition, self.state.func_ir, index)
        if _is_expression(made, ["build_tuple"]):
            return any(map(self._has_slice, made.items))
        if not _is_expression(made, ["call"]):
            return False
        maker = guard(get_definition, self.state.func_ir, made.func)
        return isinstance(maker, ir.Global) and maker.value is slice

    def _check_constant(self, container: Any, index: Any) -> None:
        self._hold(self._call(checked, container, self._hold(ir.Const(index, container.loc))))

    def _hold(self, value: Any) -> Any:
        variable = self._block.scope.make_temp(value.loc)
        self._block.body.append(ir.Assign(value, variable, value.loc))
        return variable

    def _call(self, function: Any, *arguments: Any) -> Any:
        place = arguments[0].loc
        named = self._hold(ir.Global(function.__name__, function, place))
        return ir.Expr.call(named, list(arguments), (), place)


def _is_place(index: Any) -> bool:
    return all(type(each) is int for each in (index if isinstance(index, tuple) else [index]))


def _is_expression(value: Any, kinds: Any) -> bool:
    return isinstance(value, ir.Expr) and value.op in kinds
