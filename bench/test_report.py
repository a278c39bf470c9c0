"""What a report costs: added to a smoke run, and for the largest test that a run can have."""

import os
import subprocess
import sys

import pytest

import rewardsmith as rs
from bench.conftest import best_seconds
from rewardsmith.tasks import hungry_thirsty

# Linux's VmHWM starts anew at exec, whereas ru_maxrss would include this process's own peak.
SMOKE = """
import atexit, re, runpy
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
runpy.run_module("rewardsmith", run_name="__main__")
"""


def python(*words, cwd):
    return subprocess.run([sys.executable, *words], cwd=cwd, check=True, capture_output=True).stdout


def children_seconds():
    times = os.times()
    return times.children_user + times.children_system


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_smoke_run_with_its_report_stays_small_and_quick(benchmark, tmp_path):
    def smoke():
        return python("-c", SMOKE, "evolve", "--preset", "smoke", cwd=tmp_path)

    bare = "import rewardsmith.cli, rewardsmith as rs; rs.evolve(rs.skyline(), preset='smoke')"
    printed = benchmark.pedantic(smoke, rounds=2, warmup_rounds=1)
    added = best_seconds(smoke, clock=children_seconds)
    added -= best_seconds(lambda: python("-c", bare, cwd=tmp_path), clock=children_seconds)
    assert b"report.html" in printed
    peak_mb = int(printed.split()[-1]) / 1024
    benchmark.extra_info.update(added_cpu_seconds=added, peak_mb=peak_mb)
    assert added < 1
    assert peak_mb < 150


@pytest.mark.parametrize(
    ("task", "budget", "shown"),
    [
        # The most test seeds that any budget buys, on short lives.
        (hungry_thirsty(generations=5), 20_000, 'id="policies"'),
        # As many trainings for the map of deaths as a full run has, on a smaller population.
        (rs.skyline(population=30), 1200, 'id="deaths"'),
    ],
    ids=["grid", "skyline"],
)
def test_a_large_runs_report_is_small_and_takes_seconds(benchmark, tmp_path, task, budget, shown):
    rs.evolve(task, budget=budget, out=tmp_path)
    page = benchmark.pedantic(lambda: rs.Report(tmp_path).write(), rounds=2)
    benchmark.extra_info.update(page_bytes=page.stat().st_size)
    assert shown in page.read_text(encoding="utf-8")
    assert page.stat().st_size < 5e6
    assert benchmark.stats["min"] < 5
