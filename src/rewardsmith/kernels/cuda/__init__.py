"""Rollouts on an NVIDIA GPU, a thread for each episode, from the same rules as the CPU's.

A ``Kernel`` is a world's ``Rules`` and a kind of ``Networks``, compiled by Numba when first used.
A ``BoundKernel`` joins it to the world's data on the device, and gives the native launch queues
that play a batch's episodes there. Importing this package needs neither a GPU nor the extra.
"""

from ._episode import Rules
from ._kernel import Kernel
from ._launching import BoundKernel, open_device
from ._networks import Networks
from ._primitives import shaped

__all__ = ["BoundKernel", "Kernel", "Networks", "Rules", "open_device", "shaped"]
