"""Rollouts on an NVIDIA GPU, a thread for each episode, from the same rules as the CPU's.

A ``Kernel`` is a world's ``Rules`` and a kind of ``Networks``, compiled by Numba when first used.
A ``Route`` joins it to the world's data on the ``card()``, and gives the native ferries that carry
a cohort's episodes there and back. Importing this package needs neither a GPU nor the extra.
"""

from ._episode import Rules
from ._kernel import Kernel
from ._networks import Networks
from ._primitives import shaped
from ._route import Route, card

__all__ = ["Kernel", "Networks", "Route", "Rules", "card", "shaped"]
