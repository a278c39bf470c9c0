"""Three devices: Numba's simulator, the compiled code run by the host, and a real GPU."""

import pytest

from rewardsmith.envs.skyline import make_kernel
from rewardsmith.kernels.cuda import _launching, open_device


@pytest.fixture
def real():
    try:
        return open_device()
    except ValueError as missing:
        pytest.skip(str(missing))


@pytest.fixture
def plug_in(monkeypatch):
    def use(gpu):
        monkeypatch.setattr(_launching, "_open", lambda: gpu)
        return gpu

    pytest.importorskip("numba")
    make_kernel.cache_clear()
    yield use
    make_kernel.cache_clear()


@pytest.fixture
def simulated(plug_in):
    from tests.kernels.cuda.simulator import SimulatedDevice

    return plug_in(SimulatedDevice())


@pytest.fixture
def capability():
    return 9, 0


@pytest.fixture
def compiler(monkeypatch, capability):
    """Let the compiler believe in a GPU: an H100, unless a test gives another capability."""
    tools = pytest.importorskip("numba_cuda_mlir.tools")

    def believed(as_type=str):
        return capability if as_type is tuple else tools.format_arch(capability)

    monkeypatch.setattr(tools, "get_gpu_compute_capability", believed)
    from rewardsmith.kernels.cuda import _compiler

    return _compiler


@pytest.fixture
def stand_in(plug_in, compiler):
    from tests.kernels.cuda.stand_in import StandInDevice

    return plug_in(StandInDevice())


@pytest.fixture(params=["simulated", pytest.param("stand_in", marks=pytest.mark.heavy), "real"])
def gpu(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def is_quick(request, gpu):
    """Whether the case can be large: the simulator plays about 2,000 ticks a second."""
    return request.node.callspec.params["gpu"] != "simulated"
