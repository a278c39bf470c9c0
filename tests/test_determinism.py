"""The same settings and seed give the same bytes. A new hash needs a new version of its part."""

import hashlib
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.kernels import usable

SMOKE = "d1a530d2f0ea8c5b48ce32a71e12db78"
# The surrogate, constants, rounds, duels, another skill, and every part of the engine.
ROUNDS = "e945e2729dbc43aa4fe48455ddff838b"

PRINT_HASHES = """
from rewardsmith.kernels import ISA
from tests.test_determinism import rounds, smoke
print(ISA, smoke(), rounds())
"""


def digest(*results):
    stats = (each for result in results for each in result.stats)
    return hashlib.sha256(b"".join(each.to_bytes() for each in stats)).hexdigest()[:32]


def smoke(workers=None):
    return digest(rs.evolve(rs.skyline(), preset="smoke", workers=workers))


def rounds(workers=None):
    from rewardsmith.neat._kinds import ACTIVATIONS, AGGREGATIONS

    neat = rs.NeatConfig(
        n_inputs=16,
        n_outputs=3,
        population=20,
        recurrent=True,
        compatibility_weight_coefficient=0.5,
        activation=rs.Choice("random", tuple(ACTIVATIONS), 0.1),
        aggregation=rs.Choice("sum", tuple(AGGREGATIONS), 0.1),
    )
    task = rs.skyline(skill="novice", horizon=6, period=2, neat=neat)
    result = rs.evolve(task, seed=11, budget=150, search="neat", workers=workers)
    assert len(result.stats) > 2
    return digest(result, rs.evolve(task, budget=24, workers=workers))


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_any_number_of_workers_gives_the_recorded_bytes(workers):
    assert (smoke(workers), rounds(workers)) == (SMOKE, ROUNDS)


@pytest.mark.parametrize("isa", usable())
def test_every_instruction_set_gives_the_recorded_bytes(isa, monkeypatch, request):
    monkeypatch.setenv("REWARDSMITH_ISA", isa)
    script = [sys.executable, "-c", PRINT_HASHES]
    printed = subprocess.check_output(script, cwd=request.config.rootpath, text=True)
    assert printed.split() == [isa, SMOKE, ROUNDS]


def test_the_stats_command_prints_the_recorded_bytes(command):
    command("evolve", "--preset", "smoke", "--out", "run")
    printed = command("stats", "run").stdout
    assert hashlib.sha256(printed.encode()).hexdigest()[:32] == SMOKE


def test_two_searches_in_two_threads_do_not_disturb_each_other():
    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(each) for each in (smoke, rounds)]
    assert [each.result() for each in futures] == [SMOKE, ROUNDS]


def test_no_global_random_state_is_read_or_changed():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002

    for seed in (1, 2):
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        before = states()
        assert rounds() == ROUNDS
        assert states() == before


def test_another_seed_gives_other_bytes():
    assert digest(rs.evolve(rs.skyline(), preset="smoke", seed=8)) != SMOKE
