"""What Ray costs over threads on the same two cores, on a whole `quick` search."""

import os
import time
from importlib.util import find_spec

import pytest

import rewardsmith as rs
from tests.ray_cluster import add_node, ray_cluster

psutil = pytest.importorskip("psutil")

MOST_OVERHEAD = 0.15
CORES = 2


def cpu_seconds():
    """Return the time used so far by this process and by all of Ray's."""
    family = psutil.Process(), *psutil.Process().children(recursive=True)
    return sum(sum(each.cpu_times()[:4]) for each in family)


def quick(**venue):
    """Return a run's meta-generations, its wall time and its processor time."""
    rs.evolve(rs.skyline(horizon=8), budget=100, **venue)  # start-up: each worker's imports
    start, used = time.perf_counter(), cpu_seconds()
    result = rs.evolve(rs.skyline(), preset="quick", **venue)
    return result.stats, time.perf_counter() - start, cpu_seconds() - used


@pytest.mark.skipif(not find_spec("ray"), reason="it needs the ray extra")
def test_ray_against_threads(benchmark, ratio):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:CORES])  # Ray's own processes inherit it
    try:
        expected, wall, cpu = quick(workers=CORES)
        with ray_cluster() as cluster:
            for _ in range(CORES):
                add_node(cluster)
            with rs.RayExecutor(cluster.address) as ray:
                stats, ray_wall, ray_cpu = benchmark.pedantic(quick, kwargs={"executor": ray})
    finally:
        os.sched_setaffinity(0, allowed)
    assert stats == expected
    target = 1 + MOST_OVERHEAD
    labels = {"unit": "s", "against": "threads"}
    ratio(ray_wall, wall, work="`quick` on Ray", target=target, **labels)
    ratio(ray_cpu, cpu, work="its processor time, with all of Ray's", **labels)
