"""Without an extra, a driver or a GPU, device 'cuda' says which, and never trains on the CPU."""

import re

import pytest

import rewardsmith as rs
from rewardsmith import _extras
from rewardsmith.envs.skyline import make_kernel
from rewardsmith.kernels.cuda import _launching
from tests.kernels.cuda import maze


@pytest.fixture
def train(monkeypatch):
    """Train on device 'cuda', as if for the first time in the process."""
    monkeypatch.setattr(_launching, "_open", _launching._open.__wrapped__)
    make_kernel.cache_clear()
    return lambda: rs.train(rs.skyline(), device="cuda")


def test_a_missing_extra_is_named(train, monkeypatch):
    monkeypatch.setattr(_extras, "find_spec", lambda name: None)
    with pytest.raises(ValueError, match=r"needs numba_cuda_mlir.*pip install '\.\[cuda\]'"):
        train()


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("status", "message"),
    [
        (None, "driver, and none is installed"),
        ("CUDA_ERROR_NO_DEVICE", "needs a GPU"),
        ("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "driver, which failed: .*MISMATCH"),
    ],
)
def test_a_missing_driver_or_gpu_is_named(train, monkeypatch, status, message):
    driver = pytest.importorskip("cuda.bindings.driver")

    def start(flags):
        if status is None:
            raise RuntimeError("libcuda.so.1 was not found")
        return (getattr(driver.CUresult, status),)

    monkeypatch.setattr(driver, "cuInit", start)
    with pytest.raises(ValueError, match=message):
        train()


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("cuda", "capability", "message"),
    [
        (12080, (9, 0), "driver 580 or later.*up to CUDA 12.8"),
        (13000, (7, 0), "capability 7.5 or later, and the Tesla has 7.0"),
        (13000, (7, 5), "passed the checks"),
        (13020, (12, 0), "passed the checks"),
    ],
)
def test_a_driver_or_gpu_that_is_too_old_is_named(train, monkeypatch, cuda, capability, message):
    driver = pytest.importorskip("cuda.bindings.driver")

    def retain(device):
        raise ValueError("passed the checks")

    answers = {
        "cuInit": lambda flags: (0,),
        "cuDriverGetVersion": lambda: (0, cuda),
        "cuDeviceGet": lambda index: (0, index),
        "cuDeviceGetName": lambda size, device: (0, b"Tesla\0  "),
        "cuDeviceGetAttribute": lambda part, device: (0, capability[part.name.endswith("MINOR")]),
        "cuDevicePrimaryCtxRetain": retain,
    }
    for name, answer in answers.items():
        monkeypatch.setattr(driver, name, answer)
    with pytest.raises(ValueError, match=message):
        train()


def test_skyline_run_with_neat_python_is_refused():
    pytest.importorskip("neat")
    task = rs.skyline_neat_python(generations=1, population=10)
    assert rs.train(task, device="cpu") == rs.train(task)
    with pytest.raises(ValueError, match=r"skyline-neat-python.*only on device 'cpu'"):
        rs.train(task, device="cuda")


def test_a_state_too_large_for_a_thread_is_refused():
    pytest.importorskip("numba")
    small = maze.make_task()
    fields = {name: small.world.dtype[name] for name in small.world.fields} | {"log": (float, 600)}
    world = rs.World(*small.world.functions.values(), state=fields, max_steps=9, data=maze.HEIGHTS)
    task = rs.WorldTask(world, small.neat, rewards={"steps": 1}, score="climbed", generations=2)
    with pytest.raises(ValueError, match="takes a state of up to 4096 bytes"):
        task.on("cuda")


@pytest.mark.parametrize(
    "words", [["evolve", "--out", "run"], ["train"], ["compare", "time_bonus=1"]]
)
def test_a_command_stops_before_it_writes_anything(command, tmp_path, words):
    done = command(*words, "--device", "cuda", env={"CUDA_VISIBLE_DEVICES": ""}, status=2)
    assert re.fullmatch(r"error: .*needs (numba_cuda_mlir|NVIDIA's driver|a GPU).*\n", done.stderr)
    assert not list(tmp_path.iterdir())
