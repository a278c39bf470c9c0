"""What a native ferry asks of Python: a kernel, the world's data, a stream and memory."""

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
    from .._core import Ferry, Shape
    from ._card import Card, Memory

WORD = 4  # bytes
LEAST_WORDS = 1 << 19  # in a berth: about 6,000 episodes of Skyline Run
MOST_WORDS = 1 << 26
BERTHS_IN_A_CARD = 64  # of the largest size: two for each of 32 threads

_OPENING = threading.Lock()


def card() -> "Card":
    """Return the GPU, or raise a ``ValueError`` that says what is missing."""
    with _OPENING:
        return _open()


@cache
def _open() -> "Card":
    _extras.require("numba_cuda_mlir", "cuda")
    from ._card import Card

    return Card()


class Berth(NamedTuple):
    """A stream, with a buffer on each side. They are slow to make, so ferries take turns."""

    stream: int
    host: "Memory"
    card: "Memory"


_VACANT: defaultdict[tuple["Card", int], list[Berth]] = defaultdict(list)


class Lease:
    """A berth of so many words, which is vacated when this is freed."""

    def __init__(self, gpu: "Card", capacity: int) -> None:
        vacant = _VACANT[gpu, capacity]
        try:
            self.berth = vacant.pop()
        except IndexError:
            size = capacity * WORD
            self.berth = Berth(gpu.new_stream(), gpu.pin(size), gpu.allocate(size))
        weakref.finalize(self, _vacate, gpu, self.berth, vacant).atexit = False


def _vacate(gpu: "Card", berth: Berth, vacant: list[Berth]) -> None:
    gpu.wait(berth.stream)  # an interrupted ferry's kernel may still be writing there
    vacant.append(berth)


class Route:
    """A kernel with the data that its world reads. Any number of threads may share one."""

    def __init__(self, kernel: Kernel, data: NDArray[Any]) -> None:
        self.kernel = kernel
        self._card = card()
        self._data = self._card.copy_of(data)

    def ferries(self) -> tuple["Ferry", "Ferry"]:
        """Return the pair that a cohort takes."""
        return self.ferry(), self.ferry()

    def ferry(self) -> "Ferry":
        rules, networks = self.kernel.rules, self.kernel.networks
        shape: Shape = {
            "n_inputs": networks.n_inputs,
            "n_outputs": networks.n_outputs,
            "recurrent": networks.recurrent,
        }
        missing = 0.0 if rules.finite_inputs else math.nan
        return core.Ferry(
            self,
            {"shape": shape, "dense_hidden": networks.dense_hidden, "missing_input": missing},
            rules.outcome_width,
        )

    def open(self, least: int, wanted: int, n_hidden: int) -> tuple[Lease, dict[str, int]]:
        """Return a passage (see native/rollout/ferry.pxi) of ``wanted`` words, if it may be.

        Past its share of the card's memory, a ferry gets less and crosses more often.
        """
        most = min(self._card.free_bytes // (WORD * BERTHS_IN_A_CARD), MOST_WORDS)
        capacity = max(min(_power_of_two(max(wanted, LEAST_WORDS)), most), _power_of_two(least))
        handle, max_hidden = self.kernel.loaded(self._card, n_hidden)
        lease = Lease(self._card, capacity)
        return lease, self._card.calls | {
            "context": self._card.context,
            "stream": lease.berth.stream,
            "kernel": handle,
            "data": self._data.address,
            "host": lease.berth.host.address,
            "card": lease.berth.card.address,
            "capacity": capacity,
            "max_hidden": max_hidden,
        }

    def error(self, status: int) -> Exception:
        return self._card.error(status)


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
