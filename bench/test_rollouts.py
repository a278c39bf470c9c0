"""Ticks per second: of whole trainings, of lanes against one agent at a time, and of threads."""

import importlib.util
import subprocess
import sys
import sysconfig

import numba
import numpy as np
import pytest

import rewardsmith as rs
from bench.conftest import ONE_CORE, core_seconds
from rewardsmith.envs.skyline import SKYLINE_NEAT
from rewardsmith.envs.skyline._table import make_table
from rewardsmith.kernels import ISA, core, usable
from rewardsmith.kernels.portable.outcome import SKIPPED, TICKS

TABLE = make_table(rs.Level.built_in("district01"))
SHAPE = {"n_inputs": 16, "n_outputs": 3, "recurrent": False}
HAND_TUNED = [250, 1500, 0.5, 25]


def world(kernels):
    return kernels.SkylineWorld(TABLE, np.zeros(1, dtype=np.int32), 1)


def train(kernels, n_trainings, n_generations):
    seeds = list(range(n_trainings))
    batch = kernels.TrainingBatch(
        world(kernels), SKYLINE_NEAT.to_native(), seeds, [0] * n_trainings
    )
    progress = batch.advance(np.array([HAND_TUNED] * n_trainings), n_generations)
    return batch, progress[:, :, 5].sum()


@numba.njit
def square_and_add(count):
    """Each turn waits for the last: on x86-64, three cycles to multiply and one to add."""
    x = count
    for _ in range(count):
        x = x * x + 1
    return x


def cycles(seconds, count=20_000_000):
    """Turn time into the core's own cycles, which a virtual machine will not count."""
    return seconds * 4 * count / core_seconds(lambda: square_and_add(count), repeats=5)


@pytest.fixture(scope="module")
def scalar(tmp_path_factory, request):
    """The same source, built for one agent at a time and with the vectoriser off."""
    target = tmp_path_factory.mktemp("scalar")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
    subprocess.run([*install, "-Ccmake.define.BUILDS=scalar", request.config.rootpath], check=True)
    file = target / "rewardsmith/kernels/scalar" / f"_core{sysconfig.get_config_var('EXT_SUFFIX')}"
    spec = importlib.util.spec_from_file_location("scalar._core", file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@ONE_CORE
@pytest.mark.parametrize("isa", usable())
@pytest.mark.parametrize("n_trainings", [1, 8])
def test_whole_trainings(benchmark, rate, isa, n_trainings):
    kernels = importlib.import_module(f"rewardsmith.kernels.{isa}._core")
    batch, ticks = benchmark.pedantic(train, (kernels, n_trainings, 50), rounds=3)
    assert ticks == train(core, n_trainings, 50)[1]
    who = "one training" if n_trainings == 1 else f"{n_trainings} trainings together"
    rate(ticks / benchmark.stats["min"], "ticks/s", work=f"{who}, {isa}")
    if isa == ISA:
        rate(100 * batch.busy_share, "%", work=f"{who}: lanes busy")
        rate(cycles(benchmark.stats["min"]) / ticks, "cycles", work=f"{who}: a tick, all told")


@ONE_CORE
@pytest.mark.parametrize("n_populations", [1, 8])
def test_lanes_against_one_agent_at_a_time(benchmark, ratio, rate, scalar, n_populations):
    """Generation 30 of one training, and of eight that are advanced together."""
    batch, _ = train(core, n_populations, 30)
    genes = [each for index in range(n_populations) for each in batch.genes(index)]
    ours, theirs = (each.GenomeBatch(world(each), SHAPE, genes) for each in (core, scalar))
    outcomes = benchmark(ours.play, 0, 0)
    assert outcomes.tobytes() == theirs.play(0, 0).tobytes()
    ticks = (outcomes[:, TICKS] - outcomes[:, SKIPPED]).sum()
    slow = core_seconds(lambda: theirs.play(0, 0), repeats=10)
    work = f"rollouts of {len(genes):,} evolved genomes"
    ratio(
        ticks / benchmark.stats["min"],
        ticks / slow,
        unit="ticks/s",
        target=4,
        work=work,
        against="one agent at a time, not vectorised",
    )
    rate(cycles(benchmark.stats["min"]) / ticks, "cycles", work=f"{work}: a tick")


def test_a_search_on_two_threads(benchmark, ratio, rate):
    """The README's first command."""

    def search(workers):
        return rs.evolve(rs.skyline(rewards={"death_penalty": 100}), workers=workers)

    result = benchmark.pedantic(search, (2,), rounds=1)
    alone = search(1)
    assert result.stats == alone.stats
    work = "the README's first search on 2 threads"
    ratio(
        result.ticks / result.seconds,
        alone.ticks / alone.seconds,
        unit="ticks/s",
        target=1.8,
        work=work,
        against="1 thread",
    )
    rate(result.seconds, "s", work=f"{work}, on the clock")
