"""A kernel is compiled once, and again whenever it might differ or its file is damaged."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from rewardsmith.envs.skyline import SKYLINE_NEAT
from rewardsmith.envs.skyline._threads import thread_rules
from rewardsmith.kernels.cuda._episode import episode
from rewardsmith.kernels.portable import skyline_rules
from rewardsmith.tasks._training_batch import networks_of

pytestmark = pytest.mark.heavy


@pytest.fixture
def code(monkeypatch, tmp_path):
    """Return a kernel's code, from a compiler that gives the count of its calls."""
    pytest.importorskip("numba_cuda_mlir")
    from rewardsmith.kernels.cuda import _cache, _compiler

    calls = iter(range(1, 10))
    monkeypatch.setattr(_cache.platformdirs, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(
        _compiler, "compile_kernel", lambda *_: _compiler.Compiled("k", b"\n%d" % next(calls), "")
    )

    def get(hold=1, capability=(9, 0)):
        rules = thread_rules(hold, False)
        play = episode(rules, networks_of(SKYLINE_NEAT), 64)
        return int(_cache.machine_code(play, rules, capability)[1])

    return get


def test_each_kernel_is_compiled_once(code, monkeypatch):
    assert [code(), code(hold=3), code(capability=(8, 6)), code(), code(hold=3)] == [1, 2, 3, 1, 2]
    monkeypatch.setattr(skyline_rules, "CUT_GRAVITY", 1)
    assert code() == 4


def test_a_kernel_is_compiled_again_with_another_toolkit_or_its_settings(
    code, monkeypatch, tmp_path
):
    from rewardsmith.kernels.cuda import _cache

    assert code() == 1
    monkeypatch.setenv("NUMBA_OPT", "0")
    assert [code(), code()] == [2, 2]
    library = tmp_path / "libnvvm.so"
    found = SimpleNamespace(abs_path=library)
    monkeypatch.setattr(_cache.pathfinder, "load_nvidia_dynamic_lib", lambda name: found)
    for count, release in enumerate(["13.0", "13.0.1"], 3):
        library.write_text(release)
        assert [code(), code()] == [count, count]


@pytest.mark.parametrize("keep", [slice(0), slice(30), slice(-1)])
def test_a_damaged_file_is_replaced(code, tmp_path, keep):
    assert code() == 1
    (file,) = (tmp_path / "rewardsmith").iterdir()
    file.write_bytes(file.read_bytes()[keep])
    assert [code(), code()] == [2, 2]


def test_a_cache_that_cannot_be_written_only_costs_time(code, tmp_path):
    (tmp_path / "rewardsmith").write_text("in the way")
    assert [code(), code()] == [1, 2]


def test_a_kernel_is_compiled_for_our_gpu_whichever_was_current(monkeypatch):
    driver = pytest.importorskip("cuda.bindings.driver")
    from rewardsmith.kernels.cuda import _device

    current = ["another library's"]
    monkeypatch.setattr(driver, "cuCtxSetCurrent", lambda context: current.append(context) or (0,))
    monkeypatch.setattr(_device, "machine_code", Mock(side_effect=InterruptedError))
    gpu = object.__new__(_device.Device)
    gpu.context, gpu.capability = "ours", (9, 0)
    with pytest.raises(InterruptedError):
        gpu.load(None, None)
    assert current[-1] == "ours"
