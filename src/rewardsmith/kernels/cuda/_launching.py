"""What a native launch queue asks of Python: a kernel, the world's data, a stream and memory."""

import math
import threading
import weakref
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from numpy.typing import NDArray

from rewardsmith import _extras

from .. import core
from ._kernel import Kernel

if TYPE_CHECKING:
    from .._core import LaunchQueue, Shape
    from ._device import Device, Memory

WORD = 4  # bytes
LEAST_WORDS = 1 << 19  # in a buffer: about 6,000 episodes of Skyline Run
MOST_WORDS = 1 << 26
STREAMS_PER_DEVICE = 64  # of the largest size: two for each of 32 threads

_OPENING = threading.Lock()


def open_device() -> Device:
    """Return the GPU, or raise a ``ValueError`` that says what is missing."""
    with _OPENING:
        return _open()


@cache
def _open() -> Device:
    _extras.require("numba_cuda_mlir", "cuda")
    from ._device import Device

    return Device()


class Stream(NamedTuple):
    """A stream, with a buffer on each side. They are slow to make, so they are pooled."""

    handle: int
    host: Memory
    device: Memory


_IDLE: defaultdict[tuple[Device, int], list[Stream]] = defaultdict(list)


class PooledStream:
    """A stream with buffers of so many words, which goes back to the pool when this is freed."""

    def __init__(self, gpu: Device, capacity: int) -> None:
        idle = _IDLE[gpu, capacity]
        try:
            self.stream = idle.pop()
        except IndexError:
            size = capacity * WORD
            self.stream = Stream(gpu.new_stream(), gpu.pin(size), gpu.allocate(size))
        weakref.finalize(self, _give_back, gpu, self.stream, idle).atexit = False


def _give_back(gpu: Device, stream: Stream, idle: list[Stream]) -> None:
    gpu.wait(stream.handle)  # an interrupted queue's kernel may still be writing there
    idle.append(stream)


class BoundKernel:
    """A kernel with the data that its world reads. Any number of threads may share one."""

    def __init__(self, kernel: Kernel, data: NDArray[Any]) -> None:
        self.kernel = kernel
        self._device = open_device()
        self._data = self._device.copy_of(data)

    def queues(self) -> tuple[LaunchQueue, LaunchQueue]:
        """Return the pair that a batch takes."""
        return self.queue(), self.queue()

    def queue(self) -> LaunchQueue:
        rules, networks = self.kernel.rules, self.kernel.networks
        shape: Shape = {
            "n_inputs": networks.n_inputs,
            "n_outputs": networks.n_outputs,
            "recurrent": networks.recurrent,
        }
        missing = 0.0 if rules.finite_inputs else math.nan
        return core.LaunchQueue(
            self,
            {"shape": shape, "dense_hidden": networks.dense_hidden, "missing_input": missing},
            rules.outcome_width,
        )

    def prepare(
        self, least: int, wanted: int, n_hidden: int
    ) -> tuple[PooledStream, dict[str, int]]:
        """Return a stream and its ``LaunchArguments``, for buffers of ``wanted`` words if it may.

        Past its share of the device's memory, a queue gets less and launches more often.
        """
        most = min(self._device.free_bytes // (WORD * STREAMS_PER_DEVICE), MOST_WORDS)
        capacity = max(min(_power_of_two(max(wanted, LEAST_WORDS)), most), _power_of_two(least))
        handle, max_hidden = self.kernel.loaded(self._device, n_hidden)
        pooled = PooledStream(self._device, capacity)
        return pooled, self._device.calls | {
            "context": self._device.context,
            "stream": pooled.stream.handle,
            "kernel": handle,
            "data": self._data.address,
            "host": pooled.stream.host.address,
            "device": pooled.stream.device.address,
            "capacity": capacity,
            "max_hidden": max_hidden,
        }

    def error(self, status: int) -> Exception:
        return self._device.error(status)


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
