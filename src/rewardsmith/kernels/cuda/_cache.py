"""Kernels on disk. Numba's own cache would miss an edit in another file, and needs Numba loaded."""

import contextlib
import gc
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path

import platformdirs
from cuda import pathfinder

from rewardsmith import _files

from .. import jit
from ..fingerprint import fingerprint
from ._episode import Rules

COMPILER_FILES = [Path(__file__).with_name(name) for name in ("_compiler.py", "_rewriting.py")]
COMPILER_FILES += [Path(jit.__file__)]
TOOLKIT_LIBRARIES = "nvvm", "nvJitLink"  # the first comes with libdevice, which has math.sin


def machine_code(
    play: Callable[..., None], rules: Rules, capability: tuple[int, ...]
) -> tuple[bytes, bytes]:
    """Return a kernel's name and its cubin, for the current GPU, which has this capability."""
    key = fingerprint(play, rules.data, capability, *_toolchain())
    path = platformdirs.user_cache_path("rewardsmith") / f"{key}.kernel"
    with contextlib.suppress(OSError, ValueError):
        kept = path.read_bytes()
        _, name, cubin = kept.split(b"\n", 2)
        if kept == _with_checksum(name, cubin):  # the driver trusts whatever it is given
            return name, cubin

    with _uncollected():
        from ._compiler import compile_kernel

        compiled = compile_kernel(play, rules)
    name, cubin = compiled.name.encode(), compiled.cubin
    if key is not None:
        with contextlib.suppress(OSError):  # a home that cannot be written only costs time
            path.parent.mkdir(parents=True, exist_ok=True)
            _files.replace(path, _with_checksum(name, cubin))
    return name, cubin


def _toolchain() -> Iterator[object]:
    """Describe all that stands between a kernel's bytecode and its cubin."""
    yield sys.implementation.cache_tag, version("numpy"), version("numba-cuda-mlir")
    yield from (path.read_bytes() for path in COMPILER_FILES)
    yield from sorted(each for each in os.environ.items() if each[0].startswith("NUMBA_"))
    for name in TOOLKIT_LIBRARIES:  # from a wheel, from conda or from the system
        library = Path(pathfinder.load_nvidia_dynamic_lib(name).abs_path).stat()
        yield library.st_size, library.st_mtime_ns


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """Pause the garbage collector, which would take a fifth of a compilation's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _with_checksum(name: bytes, cubin: bytes) -> bytes:
    return b"\n".join([hashlib.sha256(name + cubin).hexdigest().encode(), name, cubin])
