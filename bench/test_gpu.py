"""A GPU against all of its host's cores: the kernel alone, and a whole search."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rewardsmith as rs
from bench.conftest import best_seconds
from rewardsmith.envs.skyline import HAND_TUNED, SKYLINE_NEAT, make_kernel, make_world
from rewardsmith.execution import check_workers
from rewardsmith.kernels import core
from rewardsmith.kernels.cuda import open_device
from rewardsmith.kernels.portable.outcome import SKIPPED, TICKS
from rewardsmith.tasks._training_batch import networks_of

LEVELS = (rs.Level.built_in("district01"),)
N_CORES = check_workers(None)
GENERATION = 30
POPULATIONS_PER_CORE = 10


@pytest.fixture(autouse=True)
def gpu():
    try:
        return open_device()
    except ValueError as missing:
        pytest.skip(str(missing))


def evolved(seeds, queues=()):
    """Return a batch that has just played GENERATION, and the ticks of each generation."""
    world, settings = make_world(LEVELS, "expert"), SKYLINE_NEAT.to_native()
    batch = core.TrainingBatch(world, settings, list(seeds), [0] * len(seeds), queues)
    rewards = np.array([list(HAND_TUNED.values())] * len(seeds))
    return batch, batch.advance(rewards, GENERATION + 1)[:, :, 5]


def rollouts_on_every_core():
    """Return the ticks per second of all cores, which only roll out, and the trainings' ticks."""
    shape = {"n_inputs": 16, "n_outputs": 3, "recurrent": False}

    def load(first):
        batch, ticks = evolved(range(first, first + POPULATIONS_PER_CORE))
        genes = [each for index in range(POPULATIONS_PER_CORE) for each in batch.genes(index)]
        return core.GenomeBatch(make_world(LEVELS, "expert"), shape, genes), ticks

    def play(batch):
        outcomes = np.concatenate([batch.play(0, 0) for _ in range(20)])
        return (outcomes[:, TICKS] - outcomes[:, SKIPPED]).sum()

    with ThreadPoolExecutor(N_CORES) as pool:
        firsts = range(0, N_CORES * POPULATIONS_PER_CORE, POPULATIONS_PER_CORE)
        batches, ticks = zip(*pool.map(load, firsts), strict=True)
        seconds = best_seconds(lambda: list(pool.map(play, batches)))
        return sum(pool.map(play, batches)) / seconds, np.concatenate(ticks)


def test_the_kernel_against_every_core(benchmark, ratio, gpu):
    """Generation 30 of 1,000 trainings in one launch, with the upload and the outcomes' return."""
    queues = make_kernel(LEVELS, "expert", networks_of(SKYLINE_NEAT)).queues()
    _, ticks = evolved(range(2000), queues)  # each queue takes half
    peer, expected = rollouts_on_every_core()
    assert ticks[: len(expected)].tobytes() == expected[: len(ticks)].tobytes()
    n_episodes, n_ticks = benchmark(queues[0].relaunch)
    assert n_ticks == ticks[:1000, GENERATION].sum()
    ours = n_ticks / benchmark.stats["median"]
    ratio(
        ours,
        peer,
        unit="ticks/s",
        target=round(min(8, 1e10 / peer), 2),  # either will do: 8 times, or 10,000 M ticks/s
        work=f"the kernel, on {n_episodes:,} episodes ({gpu.name})",
        against=f"{N_CORES} cores",
    )


def test_a_full_search_against_every_core(benchmark, ratio, tmp_path):
    """The command, from start to exit. The first run on the GPU has to compile."""

    def search(device, name):
        command = [sys.executable, "-m", "rewardsmith", "evolve", "--preset", "full", "--json"]
        start = time.perf_counter()
        done = subprocess.run(
            [*command, "--device", device, "--out", tmp_path / name],
            env=os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")},
            stdout=subprocess.PIPE,
            check=True,
        )
        return time.perf_counter() - start, json.loads(done.stdout)

    on_cpu, expected = search("cpu", "cpu")
    cold, first = benchmark.pedantic(search, ("cuda", "cold"), rounds=1)
    warm, second = search("cuda", "warm")
    for result in first, second:
        assert (result["ticks"], result["verdict"]) == (expected["ticks"], expected["verdict"])
    for work, ours, peer, target in [
        ("a `full` search: the whole command, compiling", cold, on_cpu, 4),
        ("the same, with the kernel cached", warm, on_cpu, None),
        (
            "its search alone, without start-up and report",
            second["seconds"],
            expected["seconds"],
            None,
        ),
    ]:
        against = f"{N_CORES} cores"
        ratio(60 / ours, 60 / peer, unit="a minute", target=target, work=work, against=against)
