"""The first visible GPU, through the CUDA driver."""

import os
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from cuda.bindings import driver
from numpy.typing import NDArray

from ._cache import machine_code
from ._episode import Rules

API_VERSION = 12000
LEAST_CUDA = 13000  # 1,000 times the major version: the compiler's, which driver 580 first runs
LEAST_CAPABILITY = 7, 5  # that CUDA 13 compiles for
NATIVE_CALLS = {
    "enter": b"cuCtxSetCurrent",
    "upload": b"cuMemcpyHtoDAsync",
    "launch": b"cuLaunchKernel",
    "wait": b"cuStreamSynchronize",
}
RAISED = b"__numba_cuda_mlir_error_code"


class Loaded(NamedTuple):
    handle: int
    error_code: int  # its address


class Memory:
    """An allocation, which is freed when this is."""

    def __init__(self, device: Device, address: int, free: Any) -> None:
        self.address = int(address)
        weakref.finalize(self, device.call, free, address).atexit = False


class Device:
    """Raises a ``ValueError`` that says whether the driver or the GPU is missing, or too old."""

    def __init__(self) -> None:
        # Each thread has two streams, and by default they would share eight queues to the device.
        os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")
        try:
            (status,) = driver.cuInit(0)
        except RuntimeError as error:  # the library could not be loaded
            raise ValueError(
                "device 'cuda' needs NVIDIA's driver, and none is installed"
            ) from error
        if status == driver.CUresult.CUDA_ERROR_NO_DEVICE:
            raise ValueError("device 'cuda' needs a GPU: NVIDIA's driver is there, but sees none")
        if status:
            raise ValueError(f"device 'cuda' needs NVIDIA's driver, which failed: {status.name}")
        if (newest := self._checked(driver.cuDriverGetVersion())) < LEAST_CUDA:
            raise ValueError(
                "device 'cuda' needs NVIDIA's driver 580 or later, for CUDA 13; "
                f"this one runs up to CUDA {newest // 1000}.{newest % 1000 // 10}"
            )
        device = self._checked(driver.cuDeviceGet(0))
        self.name = self._checked(driver.cuDeviceGetName(256, device)).split(b"\0")[0].decode()
        attribute = driver.CUdevice_attribute
        self.capability = tuple(
            self._checked(driver.cuDeviceGetAttribute(part, device))
            for part in (
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            )
        )
        if self.capability < LEAST_CAPABILITY:
            raise ValueError(
                "device 'cuda' needs compute capability {}.{} or later, and the {} has {}.{}; "
                "CUDA_VISIBLE_DEVICES picks another GPU".format(
                    *LEAST_CAPABILITY, self.name, *self.capability
                )
            )
        self.context = int(self._checked(driver.cuDevicePrimaryCtxRetain(device)))
        self.free_bytes = self.call(driver.cuMemGetInfo)
        self.calls = {
            role: int(self.call(driver.cuGetProcAddress, name, API_VERSION, 0))
            for role, name in NATIVE_CALLS.items()
        }

    def call(self, function: Any, *arguments: object) -> Any:
        """Call the driver from any thread, and return the first result, if there is one."""
        self._checked(driver.cuCtxSetCurrent(self.context))
        return self._checked(function(*arguments))

    def _checked(self, results: tuple[Any, ...]) -> Any:
        if results[0]:
            raise self.error(results[0])
        return results[1] if len(results) > 1 else None

    def error(self, status: int) -> Exception:
        result = driver.CUresult(status)
        if result == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
            return MemoryError("the GPU is out of memory")
        return OSError(f"the GPU failed: {result.name}")

    def allocate(self, size: int) -> Memory:
        return Memory(self, self.call(driver.cuMemAlloc, size), driver.cuMemFree)

    def pin(self, size: int) -> Memory:
        """Return memory of the host's that kernels can write to, at the same address."""
        return Memory(self, self.call(driver.cuMemAllocHost, size), driver.cuMemFreeHost)

    def copy_of(self, array: NDArray[Any]) -> Memory:
        memory = self.allocate(max(array.nbytes, 1))
        self.call(driver.cuMemcpyHtoD, memory.address, array.ctypes.data, array.nbytes)
        self.wait(0)  # the call may return with the copy only staged
        return memory

    def new_stream(self) -> int:
        return int(self.call(driver.cuStreamCreate, driver.CUstream_flags.CU_STREAM_NON_BLOCKING))

    def wait(self, stream: int) -> None:
        self.call(driver.cuStreamSynchronize, stream)

    def load(self, play: Callable[..., None], rules: Rules) -> Loaded:
        """Load a kernel, for as long as the process lives."""
        # The compiler targets the thread's current GPU, which another library may have changed.
        self._checked(driver.cuCtxSetCurrent(self.context))
        name, cubin = machine_code(play, rules, self.capability)
        module = self.call(driver.cuModuleLoadData, cubin)
        handle = self.call(driver.cuModuleGetFunction, module, name)
        return Loaded(int(handle), int(self.call(driver.cuModuleGetGlobal, module, RAISED)))

    def has_raised(self, kernel: Loaded) -> bool:
        """Say whether any thread of this kernel has ever raised an exception."""
        code = np.zeros(1, np.int32)
        self.call(driver.cuMemcpyDtoH, code.ctypes.data, kernel.error_code, code.nbytes)
        return bool(code[0])
