"""A real GPU, or a reason to skip, and a simulated one."""

import pytest

from rewardsmith.kernels.cuda import _route, card
from rewardsmith.learners.skyline import make_route


@pytest.fixture
def real():
    try:
        return card()
    except ValueError as missing:
        pytest.skip(str(missing))


@pytest.fixture
def simulated(monkeypatch):
    pytest.importorskip("numba")
    from tests.kernels.cuda.simulator import SimulatedCard

    gpu = SimulatedCard()
    monkeypatch.setattr(_route, "_open", lambda: gpu)
    make_route.cache_clear()
    yield gpu
    make_route.cache_clear()


@pytest.fixture(params=["simulated", "real"])
def gpu(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def is_real(request, gpu):
    """Whether the case can be large: the simulator plays about 2,000 ticks a second."""
    return request.node.callspec.params["gpu"] == "real"
