"""The native kernels, built once for each instruction set and picked at import.

Every build gives the same bytes. ``REWARDSMITH_ISA=baseline|avx2|avx512`` forces one.
"""

import os
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from ._cpu import usable

__all__ = ["ISA", "core", "load", "usable"]

ISA = os.environ.get("REWARDSMITH_ISA") or usable()[-1]
if ISA not in usable():
    raise ValueError(f"REWARDSMITH_ISA is {ISA!r}; this CPU can run {', '.join(usable())}")


def load(module: str) -> ModuleType:
    """Import the chosen build of a kernel module."""
    return import_module(f"{__name__}.{ISA}.{module}")


if TYPE_CHECKING:
    from . import _core as core
else:
    core = load("_core")
