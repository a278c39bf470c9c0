"""How a block's agents lie in memory, and how a lane's is handed to the user's functions.

Those functions always get a record and plain arrays. A layout is these functions for Numba:

- ``load(state, lane)`` returns an agent, and ``store(state, lane, agent)`` keeps its changes.
- ``load_inputs`` and ``store_inputs`` do so for a lane's column of [N_INPUTS, LANES].
- ``load_outputs`` does so for its column of [N_OUTPUTS, LANES].
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import carray, from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array


class Layout(NamedTuple):
    load: Callable[..., Any]
    store: Callable[..., None]
    load_inputs: Callable[..., Any]
    store_inputs: Callable[..., None]
    load_outputs: Callable[..., Any]


def by_agent(agent: np.dtype[Any], n_inputs: int, n_outputs: int, n_lanes: int) -> Layout:
    """One record after another, each used where it lies. It suits a loop that is not vectorised."""

    def unchanged(block: Any, lane: int, value: Any) -> None:
        pass

    return Layout(
        lambda state, lane: carray(state, n_lanes, agent)[lane],
        unchanged,
        lambda inputs, lane: carray(inputs, (n_inputs, n_lanes))[:, lane],
        unchanged,
        lambda outputs, lane: carray(outputs, (n_outputs, n_lanes))[:, lane],
    )


def by_field(agent: np.dtype[Any], n_inputs: int, n_outputs: int, n_lanes: int) -> Layout:
    """One array for each number, so that a loop over the lanes can vectorise.

    A lane is copied to the stack and back. LLVM keeps the copy in registers, and drops the loads
    and stores of whatever the user's function leaves alone.
    """
    load_inputs, store_inputs = _copying(np.dtype((np.float32, (n_inputs,))), n_lanes)
    load_outputs, _ = _copying(np.dtype((np.float32, (n_outputs,))), n_lanes)
    return Layout(*_copying(agent, n_lanes), load_inputs, store_inputs, load_outputs)


def has_vectors(function: Any) -> bool:
    """Say whether a function that was just compiled takes several lanes of a field at once."""
    return re.search(r"load <\d+ x .*!tbaa", function.inspect_llvm()) is not None


def count_numbers(agent: np.dtype[Any]) -> int:
    return sum(math.prod(agent[name].shape) for name in agent.names or ())


def _numbers_in(dtype: np.dtype[Any], start: int = 0) -> list[tuple[int, np.dtype[Any]]]:
    """Return the offset and the type of each number in a record or an array."""
    if dtype.fields:
        return [each for field in dtype.fields.values() for each in _numbers_in(*field[:2])]
    return [(at, dtype.base) for at in range(start, start + dtype.itemsize, dtype.base.itemsize)]


def _copying(dtype: np.dtype[Any], n_lanes: int) -> tuple[Any, Any]:
    """Return the functions that copy one lane of a record or an array to the stack, and back."""
    kind = from_dtype(dtype) if dtype.fields else types.Array(from_dtype(dtype.base), 1, "C")

    def places(context: Any, builder: Any, block: Any, lane: Any, copy: Any) -> Iterator[Any]:
        """Yield the two addresses of each number: in the block, and in the copy."""
        for offset, number in _numbers_in(dtype):
            pointer = context.get_data_type(from_dtype(number)).as_pointer()
            array = _address(builder, block, offset * n_lanes, pointer)
            kept = builder.gep(array, [lane], inbounds=True)
            yield kept, _address(builder, copy, offset, pointer), _tag(builder.module, offset)

    @intrinsic  # type: ignore[untyped-decorator]
    def load(_: Any, block: Any, lane: Any) -> Any:
        def lower(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            copy = cgutils.alloca_once(builder, cgutils.int8_t, dtype.itemsize)
            copy.align = dtype.alignment
            block, lane = arguments
            for kept, copied, tag in places(context, builder, block, lane, copy):
                number = builder.load(kept)
                number.set_metadata("tbaa", tag)
                builder.store(number, copied)
            if dtype.fields:
                return builder.bitcast(copy, context.get_value_type(kind))
            array = context.make_array(kind)(context, builder)
            size = cgutils.intp_t(dtype.base.itemsize)
            data, shape = builder.bitcast(copy, array.data.type), [cgutils.intp_t(dtype.shape[0])]
            populate_array(array, data, shape, [size], size, meminfo=None)
            return array._getvalue()

        return kind(block, types.intp), lower

    @intrinsic  # type: ignore[untyped-decorator]
    def store(_: Any, block: Any, lane: Any, value: Any) -> Any:
        def lower(context: Any, builder: Any, _: Any, arguments: Any) -> None:
            block, lane, value = arguments
            copy = value if dtype.fields else context.make_array(kind)(context, builder, value).data
            for kept, copied, tag in places(context, builder, block, lane, copy):
                builder.store(builder.load(copied), kept).set_metadata("tbaa", tag)

        return types.void(block, types.intp, kind), lower

    return load, store


def _tag(module: Any, offset: int) -> Any:
    """Give each array a type of its own, so that LLVM need not prove that no two overlap."""
    start = cgutils.intp_t(0)
    kind = module.add_metadata([f"array {offset}", module.add_metadata(["block"]), start])
    return module.add_metadata([kind, kind, start])


def _address(builder: Any, base: Any, offset: int, pointer: Any) -> Any:
    start = builder.bitcast(base, cgutils.voidptr_t)
    return builder.bitcast(builder.gep(start, [cgutils.intp_t(offset)], inbounds=True), pointer)
