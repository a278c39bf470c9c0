"""Runs on a real Ray cluster of several nodes, on this machine's loopback."""

import hashlib
import logging
import os
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import rewardsmith as rs
from rewardsmith.search import Observer
from tests.elsewhere import OWN_TASK, other_release, records
from tests.ray_cluster import LOOPBACK, add_node, ray_cluster
from tests.test_determinism import SMOKE
from tests.trainings import train_on_seeds

pytestmark = [pytest.mark.heavy, pytest.mark.skipif(sys.platform != "linux", reason="Ray's limit")]

SIZE = {"task": rs.skyline(horizon=8, population=40), "budget": 150}


@pytest.fixture(scope="module")
def cluster():
    with ray_cluster() as started:
        add_node(started, NODE="1")
        add_node(started, NODE="2")
        yield started


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return records(rs.evolve(**SIZE, out=tmp_path_factory.mktemp("local")).path)


class After(Observer):
    """Acts once so many trainings have finished."""

    def __init__(self, count, act):
        self._left, self._act = count, act

    def trained(self, finished, recalled):
        self._left -= len(finished)
        if -len(finished) < self._left <= 0:
            self._act()


def trainings(train, seeds, executor, **options):
    task = rs.Task(train, rewards={"a": 1.0}, generations=1, **options)
    return train_on_seeds(task, {}, seeds, executor=executor)


def test_the_command_gives_the_recorded_bytes(cluster, command):
    command("evolve", "--preset", "smoke", "--cluster", cluster.address, "--out", "run")
    assert hashlib.sha256(command("stats", "run").stdout.encode()).hexdigest()[:32] == SMOKE


def test_a_run_begun_on_the_cluster_ends_locally_with_the_same_bytes(cluster, local, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rs.evolve(**SIZE, cluster=cluster.address, out=tmp_path, observers=[After(50, interrupt)])
    assert 50 <= len(records(tmp_path)["trainings"]) < len(local["trainings"])
    rs.resume(tmp_path)
    assert records(tmp_path) == local


def test_a_node_killed_midway_changes_no_byte(cluster, local, tmp_path):
    class Trapped(type(SIZE["task"])):
        """Hangs on the doomed node, once that has done some work, so that it dies in a batch."""

        def learn(self, trials):
            if os.environ["NODE"] == "doomed":
                if (tmp_path / "worked").exists():
                    (tmp_path / "hangs").touch()
                    time.sleep(600)
                (tmp_path / "worked").touch()
            else:
                time.sleep(0.1)  # so that the others cannot finish before it has begun
            return super().learn(trials)

    def kill():
        while not (tmp_path / "hangs").exists() and not ended.wait(0.05):
            pass
        cluster.remove_node(doomed, allow_graceful=False)

    task, ended = Trapped.restore(SIZE["task"].spec()), threading.Event()
    doomed = add_node(cluster, NODE="doomed")
    with ThreadPoolExecutor(1) as killer:
        killed = killer.submit(kill)
        try:
            rs.evolve(**SIZE | {"task": task}, cluster=cluster.address, out=tmp_path / "run")
        finally:
            ended.set()
    killed.result()
    assert (tmp_path / "hangs").exists()
    assert records(tmp_path / "run") == local


def test_a_task_from_a_file_stores_what_it_does_locally(cluster, command, tmp_path):
    (tmp_path / "far").mkdir()
    (tmp_path / "far" / "mine.py").write_text(OWN_TASK)
    study = "evolve", "--task", "far/mine.py:task", "--budget", 40
    command(*study, "--out", "here")
    command(*study, "--out", "there", "--cluster", cluster.address)
    assert records(tmp_path / "here") == records(tmp_path / "there")


def test_a_learner_uses_both_nodes_and_its_failures_are_told_apart(cluster, tmp_path):
    def meet(trial):
        (tmp_path / os.environ["NODE"]).touch()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.02)
        trial.report(int(os.environ["NODE"]))

    with rs.RayExecutor(cluster.address, max_retries=0) as ray:
        deadline = time.monotonic() + 120
        while ray.n_workers() > 2 and time.monotonic() < deadline:
            time.sleep(0.2)  # Ray takes a while to miss a node that an earlier test killed
        assert ray.n_workers() == 2
        assert {each.objective for each in trainings(meet, range(2), ray)} == {1, 2}
        with pytest.raises(rs.LearnerError, match=r"longer than its timeout of 0\.2"):
            trainings(lambda trial: time.sleep(60), [0], ray, timeout=0.2)
        with pytest.raises(rs.LearnerError, match=r"ZeroDivisionError.*seed 5, generation 0"):
            trainings(lambda trial: 1 / 0, [5], ray)
        with pytest.raises(rs.LearnerError, match=r"lost a training.*WorkerCrashed.*seed 6"):
            trainings(lambda trial: os._exit(9), [6], ray)

        with pytest.raises(ValueError, match="already connected"):
            rs.RayExecutor(f"{LOOPBACK}:1")
        rs.RayExecutor("auto").shutdown()
        assert ray.submit(pow, 2, exp=3).result() == 8


def test_a_node_with_another_release_is_refused_by_name(cluster, tmp_path):
    path = os.pathsep.join([str(other_release(tmp_path)), os.environ.get("PYTHONPATH", "")])
    odd = add_node(cluster, resources={"odd": 1}, PYTHONPATH=path)
    try:
        with (
            rs.RayExecutor(cluster.address, resources={"odd": 1}) as ray,
            pytest.raises(ValueError, match=rf"{socket.gethostname()} .* version 99\.0"),
        ):
            rs.evolve(rs.skyline(), preset="smoke", executor=ray)
    finally:
        cluster.remove_node(odd, allow_graceful=False)


def test_a_worker_with_a_gpu_serves_one_call_after_another(cluster):
    node = add_node(cluster, num_gpus=1)  # which Ray only counts
    try:
        with rs.RayExecutor(cluster.address, num_gpus=1) as ray:
            assert ray.n_workers() == 1
            assert len({ray.submit(os.getpid).result() for _ in range(3)}) == 1
    finally:
        cluster.remove_node(node, allow_graceful=True)
    with pytest.raises(RuntimeError, match="after shutdown"):
        ray.submit(os.getpid)


@pytest.mark.parametrize("count", ["", "3"])
def test_a_worker_has_the_threads_that_a_training_has_here(cluster, monkeypatch, count):
    monkeypatch.setenv("OMP_NUM_THREADS", count)
    with rs.RayExecutor(cluster.address, runtime_env={"env_vars": {"MINE": "kept"}}) as ray:
        found = [ray.submit(os.getenv, name).result() for name in ("OMP_NUM_THREADS", "MINE")]
    assert found == [count or str(len(os.sched_getaffinity(0))), "kept"]


@pytest.mark.parametrize(
    ("options", "need"),
    [
        ({"num_cpus": 2}, "CPU 2"),
        ({"resources": {"lidar": 1}}, "lidar 1"),
        ({"num_gpus": 2}, "GPU"),
    ],
)
def test_a_request_that_no_node_meets_is_named(cluster, monkeypatch, caplog, options, need):
    monkeypatch.setattr("rewardsmith.execution._ray.FIRST_NODE_SECONDS", 0)
    with pytest.raises(ValueError, match=f"no node .*{need}"):
        rs.RayExecutor(cluster.address, **options)
    assert need in caplog.text


def test_a_node_that_comes_late_is_waited_for_and_one_that_goes_is_missed(
    cluster, monkeypatch, caplog
):
    def scale_up(record):
        if not nodes and threading.current_thread() is threading.main_thread():
            nodes.append(add_node(cluster, resources={"late": 1}))
        return True

    nodes = []
    monkeypatch.setattr(logging.getLogger("rewardsmith.execution._ray"), "filters", [scale_up])
    monkeypatch.setattr("rewardsmith.execution._ray.FIRST_NODE_SECONDS", 60)
    monkeypatch.setattr("rewardsmith.execution._ray.REMINDER_SECONDS", 0.2)
    with rs.RayExecutor(cluster.address, resources={"late": 1}) as ray:
        assert ray.submit(pow, 2, 3).result() == 8
        caplog.clear()
        cluster.remove_node(nodes[0], allow_graceful=True)
        deadline = time.monotonic() + 60
        while "late 1" not in caplog.text and time.monotonic() < deadline:
            time.sleep(0.05)
    assert "Waiting, since no node" in caplog.text


def test_a_client_address_without_its_package_names_the_extra(cluster, monkeypatch):
    monkeypatch.setitem(sys.modules, "grpc", None)
    with pytest.raises(ValueError, match=r"needs grpc.*\[ray\]"):
        rs.RayExecutor(f"ray://{LOOPBACK}:1")


def test_a_wrong_address_is_refused_at_once_and_starts_no_cluster(cluster, tmp_path):
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        wrong = {f"{LOOPBACK}:{deaf.getsockname()[1]}": "cannot join"}
        for address, message in (wrong | dict.fromkeys(["local", "", 6379], "HOST:PORT")).items():
            with pytest.raises(ValueError, match=message):
                rs.evolve(rs.skyline(), cluster=address, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
