"""Compiling a kernel with numba-cuda-mlir, which is first taught our primitives.

By itself it has no record or named tuple of a thread's own, and it reads a record in the device's
memory a byte at a time. A record on the stack ends up in registers.
"""

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba_cuda_mlir import cuda, extending, tools, types
from numba_cuda_mlir._mlir.dialects import arith, llvm
from numba_cuda_mlir._mlir.extras import types as mlir_types
from numba_cuda_mlir._mlir.ir import StringAttr
from numba_cuda_mlir.numba_cuda.np.numpy_support import from_dtype

from .. import jit
from ..portable import scalars
from ..portable.block import Block
from . import _primitives
from ._episode import Rules
from ._rewriting import rewritten


class Compiled(NamedTuple):
    name: str
    cubin: bytes
    ptx: str


def compile_kernel(play: Callable[..., None], rules: Rules) -> Compiled:
    """Compile ``_episode.episode``'s function for the current GPU."""
    compiler = jit.Compiler(lambda each: _device_function(rewritten(each, rules.state)), SWAPS)
    device_play = compiler(play)

    def kernel(n_threads, descriptors, ints, floats, data, outcomes):  # type: ignore[no-untyped-def]
        thread = np.int32(cuda.grid(1))
        if thread < n_threads:
            device_play(thread, n_threads, descriptors, ints, floats, data, outcomes)

    pointed = types.int32, types.int32, types.float32, from_dtype(rules.data), types.float64
    try:
        result = cuda.jit(kernel).compile((types.int32, *map(types.CPointer, pointed)))
    except Exception as error:  # what it does not support, it may refuse in any way
        raise ValueError(f"Numba cannot compile this world for the GPU: {error}") from error
    return Compiled(result.metadata["func_name"], result.metadata["cubin"], result.ptx)


def _device_function(function: Any) -> Any:
    """Return a function for kernels to call, in a way that halves the time to compile them.

    Left alone, the compiler makes each function twice, once to type a call and once under the name
    that it links by, and it assembles each again on its own after inlining it.
    """
    dispatcher = cuda.jit(function, device=True, inline="never")  # MLIR inlines far faster
    compile_callee = dispatcher._compile_as_device_callee

    def compile_once(arguments: Any, abi_name: str | None = None) -> Any:
        own = f"{function.__qualname__}_{id(dispatcher)}"
        name = abi_name or tools.generate_mangled_name(own, arguments)
        result = compile_callee(arguments, abi_name=name)
        (module,) = result.metadata["mlir_module"].body
        for each in module.regions[0].blocks[0]:
            if each.operation.name == "func.func":
                each.attributes["sym_visibility"] = StringAttr.get("private", each.context)
        return result

    dispatcher._compile_as_device_callee = compile_once
    return dispatcher


@extending.intrinsic  # type: ignore[untyped-decorator]
def local(_: Any, dtype: Any) -> Any:
    kind = dtype.dtype
    is_record = isinstance(kind, types.Record)

    def lower(builder: Any, target: Any, *_: Any) -> None:
        item = builder.get_storage_type(types.int64 if is_record else kind.dtype)
        count = -(-kind.size // 8) if is_record else kind.nitems
        place = builder.alloca(item, count)
        size = arith.constant(mlir_types.i64(), count * item.width // 8)
        llvm.intr_memset(place, arith.constant(mlir_types.i8(), 0), size, False)
        builder.store_var(target, place)

    return (kind if is_record else types.CPointer(kind.dtype))(dtype), lower


@extending.intrinsic  # type: ignore[untyped-decorator]
def offset_by(_: Any, pointer: Any, start: Any) -> Any:
    def lower(builder: Any, target: Any, arguments: Any, _: Any) -> None:
        builder.lower_binop_expr_assign(target, operator.add, *arguments)

    return pointer(pointer, start), lower


@extending.lower_builtin(Block, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
def _make_block(builder: Any, target: Any, arguments: Any, _: Any) -> None:
    builder.lower_build_tuple_expr_assign(target, arguments)


extending.refresh_registries(include_uninitialized_cuda=False)

SWAPS = {
    scalars.i32: np.int32,
    scalars.mul: cuda.libdevice.fmul_rn,
    scalars.bits_of: cuda.libdevice.float_as_int,
    scalars.from_bits: cuda.libdevice.int_as_float,
    scalars.bits_of_double: cuda.libdevice.double_as_longlong,
    scalars.double_from_bits: cuda.libdevice.longlong_as_double,
    _primitives.local: local,
    _primitives.offset_by: offset_by,
    _primitives.shaped: cuda.carray,
}
