"""What the driver needs of LLVM, and Numba has no words for."""
# mypy: disable-error-code="untyped-decorator"

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def read_only(_: Any, array: Any) -> Any:
    """Return the same array, with a type that makes a store to it a compile error."""
    return array.copy(readonly=True)(array), lambda _, __, ___, arguments: arguments[0]


@intrinsic
def raises(typing: Any, function: Any, arguments: Any) -> Any:
    """Call a compiled function on a tuple, and say whether it raised.

    Numba's ``try`` would keep the exception in memory, which stops a loop from vectorising.
    """
    signature = function.get_call_type(typing, tuple(arguments), {})

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        compiled = function.dispatcher.get_compile_result(signature)
        context.add_linking_libs([compiled.library])
        status, _ = context.call_internal_no_propagate(
            builder, compiled.fndesc, signature, cgutils.unpack_tuple(builder, values[1])
        )
        return status.is_error

    return types.boolean(function, arguments), lower


@intrinsic
def assume_no_overlap(_: Any) -> Any:
    """Promise that the calling function's pointers are to separate memory, like C's restrict."""

    def lower(context: Any, builder: Any, *_: Any) -> None:
        for argument in context.call_conv.get_arguments(builder.function):
            if argument.type.is_pointer:
                argument.add_attribute("noalias")

    return types.void(), lower


@intrinsic
def clear(_: Any, record: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        cgutils.memset(builder, arguments[0], cgutils.intp_t(record.size), 0)

    return types.void(record), lower


@intrinsic
def assign(_: Any, record: Any, other: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, *arguments, cgutils.intp_t(record.size), 1)

    return types.void(record, record), lower


def constant(find: Callable[[], bool]) -> Any:
    """Return a function whose result is found when a call to it is compiled."""

    def lower(context: Any, *_: Any) -> Any:
        return context.get_constant(types.boolean, find())

    return intrinsic(lambda _: (types.boolean(), lower))
