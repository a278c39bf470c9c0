"""What a report costs for the largest test that a run can have."""

import pytest

import rewardsmith as rs
from bench.conftest import ONE_CORE
from rewardsmith.envs.hungry_thirsty import hungry_thirsty

pytestmark = ONE_CORE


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
def test_a_large_runs_report_is_small_and_takes_seconds(
    benchmark, rate, tmp_path, task, budget, shown
):
    rs.evolve(task, budget=budget, out=tmp_path)
    page = benchmark.pedantic(lambda: rs.Report(tmp_path).write(), rounds=2)
    assert shown in page.read_text(encoding="utf-8")
    work = f"a {task.kind} run of {budget:,} trainings"
    rate(benchmark.stats["min"], "s", work=f"the report of {work}", target=5)
    rate(page.stat().st_size / 1e6, "MB", work=f"the page of {work}", target=5)
