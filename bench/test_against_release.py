"""The same work by this version and by release 0.1.0, in turns and on one core."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import rewardsmith as rs
from rewardsmith.kernels import usable

RELEASE = "cebbc9f"
WORKLOADS = Path(__file__).with_name("workloads.py")
ROUNDS = 6  # the first also compiles


@pytest.fixture(scope="module")
def release(tmp_path_factory, request):
    """The folder that holds the release: the one in REWARDSMITH_RELEASE, or built from git."""
    if given := os.environ.get("REWARDSMITH_RELEASE"):
        return Path(given)
    target = tmp_path_factory.mktemp("release")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
    subprocess.run([*install, f"git+{request.config.rootpath.as_uri()}@{RELEASE}"], check=True)
    return target


@contextmanager
def rates_of(workload, folder, isa):
    """Yield a function that runs a workload on the package in a folder, and returns its rate."""
    env = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(folder), *sys.path]),
        "REWARDSMITH_ISA": isa,
        "OPENBLAS_NUM_THREADS": "1",
    }
    # Without `site`, an editable install cannot put itself before the path.
    command = [sys.executable, "-S", WORKLOADS, workload]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=env, **pipes) as process:
        assert Path(process.stdout.readline().strip()).is_relative_to(folder)

        def run():
            print(file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield run


@pytest.fixture
def best_rates(benchmark, release):
    def measure(workload, isa):
        with (
            rates_of(workload, Path(rs.__file__).parents[1], isa) as ours,
            rates_of(workload, release, isa) as theirs,
        ):
            rates = []
            benchmark.pedantic(lambda: rates.append((ours(), theirs())), rounds=ROUNDS)
        return map(max, zip(*rates, strict=True))

    return measure


@pytest.mark.parametrize(("isa", "target"), [("avx512", 1.5), ("avx2", 1.4)])
@pytest.mark.parametrize(
    ("workload", "work", "unit"),
    [
        ("search", "a search of 300 trainings", "ticks/s"),
        ("compare", "`compare` on 40 seeds", "trainings/s"),
    ],
)
def test_skyline_run(best_rates, ratio, workload, work, unit, isa, target):
    if isa not in usable():
        pytest.skip(f"this processor has no {isa}")
    rates = best_rates(workload, isa)
    ratio(*rates, unit=unit, target=target, work=f"{work}, {isa}", against="0.1.0")


@pytest.mark.parametrize(
    ("world", "target"), [("cart-pole", 2), ("rover", 2), ("rover with a trail", 1)]
)
def test_a_numba_world(best_rates, ratio, world, target):
    rates = best_rates(world, usable()[-1])
    ratio(
        *rates, unit="trainings/s", target=target, work=f"a Numba world: {world}", against="0.1.0"
    )


@pytest.mark.parametrize(
    ("workload", "target"),
    [
        ("MountainCarContinuous", 1.8),
        ("CartPole, terms for one step", 1.8),
        ("CartPole, array terms", 15),
        ("CartPole, array terms, 8 episodes", 15),
    ],
)
def test_gym_neat(best_rates, ratio, workload, target):
    """Only the steps of episodes that count are counted, and not a vector form's idle ones."""
    rates = best_rates(workload, usable()[-1])
    ratio(*rates, unit="steps/s", target=target, work=f"`GymNeat`: {workload}", against="0.1.0")
