"""Whole trainings against the fastest simulators stepped with no policy at all, one core each."""

import importlib.util
import os
import subprocess
import sysconfig
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import rewardsmith as rs
from bench.conftest import ONE_CORE, core_seconds
from bench.trainings import alone, ticks_of, together

pytestmark = ONE_CORE

SEEDS = range(100, 110)
N_ENVS = 1024
N_STEPS = 1_024_000

# The flags of PufferLib's own setup.py, and more daring ones. The peer gets whichever is faster.
BREAKOUT_FLAGS = (["-O2", "-flto"], ["-O3", "-flto", "-march=native"])
BREAKOUT_SIZES = (64, 256, N_ENVS)
BREAKOUT = {  # the defaults of its Python class
    "width": 576, "height": 330, "paddle_width": 62, "paddle_height": 8, "ball_width": 32,
    "ball_height": 32, "brick_width": 32, "brick_height": 12, "brick_rows": 6, "brick_cols": 18,
    "continuous": 0,
}  # fmt: skip


def vector_stepper(name):
    """Step 1,024 environments, which restart as they end, by random actions drawn beforehand."""
    envs = gymnasium.make_vec(name, N_ENVS, vectorization_mode="vector_entry_point")
    shape = N_STEPS // N_ENVS, N_ENVS
    actions = np.random.default_rng(0).integers(envs.single_action_space.n, size=shape)

    def run():
        envs.reset(seed=0)
        return [envs.step(row)[2:4] for row in actions]

    assert np.sum(run()) >= N_ENVS  # episodes do end and restart
    return run


@pytest.fixture(scope="module")
def bindings(tmp_path_factory):
    """Breakout's C binding alone, built from an unpacked source distribution of PufferLib 3.0."""
    if not (source := os.environ.get("PUFFERLIB_SOURCE")):
        pytest.skip("PUFFERLIB_SOURCE does not name PufferLib's source; see docs/speed.md")
    raylib, modules = Path(source, "raylib-5.5_linux_amd64"), []
    headers = raylib / "include", np.get_include(), sysconfig.get_path("include")
    inputs = Path(source, "pufferlib/ocean/breakout/binding.c"), raylib / "lib/libraylib.a", "-lm"
    for flags in BREAKOUT_FLAGS:
        file = tmp_path_factory.mktemp("breakout") / "binding.so"
        compiler = ["cc", "-shared", "-fPIC", "-DNDEBUG", "-fwrapv", "-w", *flags, "-o", file]
        subprocess.run([*compiler, *(f"-I{each}" for each in headers), *inputs], check=True)
        modules.append(
            importlib.util.module_from_spec(importlib.util.spec_from_file_location("binding", file))
        )
    return modules


def breakout_rate(binding, n_envs, frameskip):
    """Return frames a second. Calling the binding directly spares the peer its Python class."""
    actions, rewards = np.zeros((2, n_envs), np.float32)
    buffers = np.zeros((n_envs, 118), np.float32), actions, rewards, *np.zeros((2, n_envs), bool)
    envs = binding.vec_init(*buffers, n_envs, 0, frameskip=frameskip, **BREAKOUT)
    binding.vec_reset(envs, 0)
    shape = N_STEPS // frameskip // n_envs, n_envs
    chosen = np.random.default_rng(0).integers(3, size=shape).astype(np.float32)

    def run():
        for row in chosen:
            actions[:] = row
            binding.vec_step(envs)

    seconds = core_seconds(run)
    assert binding.vec_log(envs)["score"] > 0  # games were played to their end, and bricks broken
    binding.vec_close(envs)
    return N_STEPS / seconds


@pytest.fixture
def ours(benchmark):
    """The ticks a second of ten trainings: one after another, and with their lanes shared."""
    task = rs.skyline()
    trials = benchmark.pedantic(alone, (task, SEEDS), rounds=5)
    assert any(any(trial.successes) for trial in trials)  # they learn to clear the level
    ticks = ticks_of(trials)
    assert together(task, SEEDS) == ticks
    return {
        "a whole training": ticks / benchmark.stats["min"],
        "ten in a search": ticks / core_seconds(lambda: together(task, SEEDS), repeats=5),
    }


def test_against_gymnasiums_vectorised_cartpole(ours, ratio):
    peer = N_STEPS / core_seconds(vector_stepper("CartPole-v1"), repeats=10)
    for work, value in ours.items():
        labels = {"work": f"{work}, to CartPole", "against": "Gymnasium, 1,024 environments"}
        ratio(value, peer, unit="ticks/s", target=2, **labels)


def test_against_pufferlibs_breakout(bindings, ours, ratio):
    rivals = {"steps": (1, "PufferLib, a frame a step"), "frames": (4, "four frames a step")}
    for counted, (frameskip, against) in rivals.items():
        peer = max(breakout_rate(x, size, frameskip) for x in bindings for size in BREAKOUT_SIZES)
        for work, value in ours.items():
            labels = {"work": f"{work}, to Breakout's {counted}", "against": against}
            ratio(value, peer, unit="ticks/s", target=2, **labels)


def test_our_own_vector_environment_against_cartpole(benchmark, ratio):
    benchmark.pedantic(vector_stepper("rewardsmith:SkylineRun-v0"), rounds=10)
    peer = N_STEPS / core_seconds(vector_stepper("CartPole-v1"), repeats=10)
    labels = {"work": "`SkylineRun-v0`, no policy", "against": "CartPole, 1,024 environments each"}
    ratio(N_STEPS / benchmark.stats["min"], peer, unit="steps/s", target=2, **labels)
