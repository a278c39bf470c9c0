"""A device without a GPU: memory is the host's, and Numba's CUDA simulator runs each launch.

The native launch queues call it as they would the driver, so packing and batching are tested too.
"""

import ctypes
import threading
from ctypes import CFUNCTYPE, POINTER, c_int, c_size_t, c_uint, c_void_p
from types import SimpleNamespace

import numpy as np
from numba import cuda
from numba.cuda.simulator import api as simulator

ILLEGAL_ADDRESS = 700


class SimulatedDevice:
    context = 1
    free_bytes = 2**30

    def __init__(self):
        self.launches = []  # the number of episodes in each
        self._arrays = []
        self._kernels = []
        self._running = threading.Lock()  # the simulator takes one launch at a time
        self._error = None
        launch = CFUNCTYPE(c_int, c_size_t, *[c_uint] * 7, c_size_t, POINTER(c_void_p), c_void_p)
        self._callbacks = {
            "enter": CFUNCTYPE(c_int, c_size_t)(lambda _: 0),
            "wait": CFUNCTYPE(c_int, c_size_t)(lambda _: 0),
            "upload": CFUNCTYPE(c_int, *[c_size_t] * 4)(self._upload),
            "launch": launch(self._launch),
        }
        self.calls = {
            role: ctypes.cast(each, c_void_p).value for role, each in self._callbacks.items()
        }

    def allocate(self, size):
        return self.copy_of(np.full(size, 0xFF, np.uint8))  # NaN, wherever nothing is written

    pin = allocate

    def copy_of(self, array):
        self._arrays.append(np.array(array).ravel().view(np.uint8))
        return SimpleNamespace(address=self._arrays[-1].ctypes.data)

    def new_stream(self):
        return 1

    def wait(self, stream):
        pass

    def error(self, status):
        return self._error

    def load(self, play, rules):
        self._kernels.append(SimpleNamespace(play=play, data=rules.data, raised=False))
        return SimpleNamespace(handle=len(self._kernels) - 1)

    def has_raised(self, kernel):
        return self._kernels[kernel.handle].raised

    def _from(self, address, dtype):
        """Return the rest of the allocation that an address lies in, so no access can stray."""
        (rest,) = (
            each[address - each.ctypes.data :]
            for each in self._arrays
            if 0 <= address - each.ctypes.data < len(each)
        )
        return rest[: len(rest) - len(rest) % np.dtype(dtype).itemsize].view(dtype)

    def _upload(self, target, source, size, stream):
        self._from(target, np.uint8)[:size] = self._from(source, np.uint8)[:size]
        return 0

    def _launch(self, handle, n_blocks, _y, _z, n_threads, _dy, _dz, _shared, _stream, places, _):
        loaded = self._kernels[handle]
        count = c_int.from_address(places[0]).value
        kinds = np.int32, np.int32, np.float32, loaded.data, np.float64
        arrays = [
            self._from(c_size_t.from_address(places[at]).value, kind)
            for at, kind in enumerate(kinds, 1)
        ]

        @simulator.jit
        def kernel():
            if (thread := cuda.grid(1)) < count:
                with np.errstate(all="ignore"):
                    loaded.play(thread, count, *arrays)

        with self._running:
            self.launches.append(count)
            try:
                kernel[n_blocks, n_threads]()
            except Exception as error:
                self._error = error
                return ILLEGAL_ADDRESS
        return 0
