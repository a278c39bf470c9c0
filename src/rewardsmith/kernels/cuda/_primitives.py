"""What a kernel needs beyond portable code, in CPython; ``_compiler`` has it for the GPU."""

from typing import Any

import numpy as np


def array_type(kind: Any, count: int) -> np.dtype[Any]:
    return np.dtype((kind, (max(count, 1),)))


def local(dtype: Any) -> Any:
    """Return a zeroed record or array of the thread's own: in registers, if indices are fixed."""
    return np.zeros(1, dtype).view(np.recarray)[0]


def offset_by(array: Any, start: int) -> Any:
    """Return the rest of an array."""
    return array[start:]


def shaped(array: Any, shape: tuple[int, ...]) -> Any:
    """Return the start of an array as one that knows its shape, as a user's function expects."""
    return array[: np.prod(shape)].reshape(shape)
