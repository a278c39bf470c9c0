"""A run that is really killed, interrupted or starved of disk ends as if it had not been."""

import json
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time

import pytest

import rewardsmith as rs
from rewardsmith.runs import _disk_store
from tests.synthetic import planted_gain, synthetic, with_noise

resource = pytest.importorskip("resource", reason="these tests use POSIX signals and limits")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

TASK = synthetic(with_noise(planted_gain))
# Tests that fork are never heavy: those share a process with the threads of Ray and PyTorch.
FORK = multiprocessing.get_context("fork")


def contents(folder):
    """Return all that a run holds but its times."""
    with rs.Run(folder) as run:
        run.check()
        tables = "stages", "candidates", "trainings", "stats", "conclusions"
        return [list(run.bodies(each)) for each in tables], (
            folder / "controller.json"
        ).read_bytes()


def n_stored(folder):
    if not (folder / "run.sqlite").exists():
        return 0
    with rs.Run(folder) as run:
        return sum(1 for _ in run.bodies("trainings"))


def run_and_extend(folder, task=TASK):
    if not (folder / "run.sqlite").exists():
        rs.evolve(task, budget=300, out=folder)
    rs.resume(folder, task=task, budget=500)


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    run_and_extend(folder)
    return contents(folder)


def test_killing_a_run_at_many_moments_changes_nothing(tmp_path, uninterrupted, monkeypatch):
    monkeypatch.setattr(_disk_store, "COMMIT_SECONDS", 0.001)  # so that many kills land in a write
    slow = synthetic(lambda *given: time.sleep(0.0003) or with_noise(planted_gain)(*given))
    chance, stops = random.Random(1), []
    for attempt in range(100):
        folder, stored, patience = tmp_path / str(attempt), 0, 0.02
        while True:
            process = FORK.Process(target=run_and_extend, args=(folder, slow))
            process.start()
            process.join(chance.uniform(0, patience))
            process.kill()
            process.join()
            if process.exitcode == 0:
                break
            assert process.exitcode == -signal.SIGKILL
            before, stored = stored, n_stored(folder)
            assert stored >= before
            patience *= 1.3 if stored == before else 0.9
            stops.append(stored)
        assert contents(folder) == uninterrupted
        if len(set(stops)) >= 25:
            return
    pytest.fail("the kills did not land at enough different points")


@pytest.mark.parametrize("kilobytes", [20, 170, 260])
def test_a_full_disk_loses_nothing_that_was_stored(tmp_path, uninterrupted, kilobytes):
    def starved():
        _disk_store.COMMIT_SECONDS = 0.001
        resource.setrlimit(resource.RLIMIT_FSIZE, (1024 * kilobytes, resource.RLIM_INFINITY))
        with pytest.raises(OSError, match=r"resume it|too large"):
            run_and_extend(tmp_path)

    process = FORK.Process(target=starved)
    process.start()
    process.join()
    assert process.exitcode == 0
    run_and_extend(tmp_path)
    assert contents(tmp_path) == uninterrupted


def test_a_finished_training_is_stored_while_the_next_one_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(_disk_store, "COMMIT_SECONDS", 0.01)
    calls = []

    def score(octaves, noise):
        calls.append(1)
        if len(calls) == 12:
            wait_for(lambda: n_stored(tmp_path) == 11)
            raise KeyboardInterrupt
        return noise.random()

    with pytest.raises(KeyboardInterrupt):
        rs.evolve(synthetic(score), budget=100, out=tmp_path)
    assert rs.verify(tmp_path, task=synthetic(lambda _, noise: noise.random())) is None
    result = rs.resume(tmp_path, task=synthetic(score))
    assert len(calls) == result.trainings + 1


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.heavy
def test_the_command_survives_ctrl_c_and_a_kill_and_refuses_a_second_process(tmp_path, command):
    def start(*arguments):
        before = n_stored(tmp_path / "my run")
        line = [sys.executable, "-m", "rewardsmith", *arguments, "--workers", "2"]
        process = subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        wait_for(lambda: n_stored(tmp_path / "my run") > before)
        return process

    with start("evolve", "--budget", "100000", "--out", "my run") as process:
        assert "another process" in command("resume", "my run", status=2).stderr
        process.send_signal(signal.SIGINT)
        message = process.communicate(timeout=30)[1]
    assert process.returncode == 130
    assert "rewardsmith resume 'my run'" in message
    assert "Traceback" not in message

    with start("resume", "my run") as process:
        os.kill(process.pid, signal.SIGKILL)
    assert json.loads(command("verify", "my run", "--json").stdout)["verified"]
