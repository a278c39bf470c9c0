"""Other levels cost no more per tick than District 01, and a long level is checked in seconds."""

import pytest

import rewardsmith as rs
from bench.conftest import ONE_CORE, core_seconds
from bench.trainings import together

pytestmark = ONE_CORE

TO_VGLC = str.maketrans(".#=^SCG", "-XS----")  # which has no platforms, spikes or marks
SHARING = 8  # candidates that train on each seed; a search's rounds have 3 to 33
SEEDS = range(30)


def imported(folder, rows):
    (file := folder / "imported.txt").write_text("\n".join(rows).translate(TO_VGLC))
    return rs.read_level(file).level


def against_district_01(benchmark, ratio, task, work, seeds, n_candidates=1):
    """Time each seed once, so that no family has its levels ready."""
    ours = benchmark.pedantic(together, (task, seeds, n_candidates)) / benchmark.stats["min"]
    district = together(rs.skyline(), SEEDS) / core_seconds(
        lambda: together(rs.skyline(), SEEDS), 1
    )
    ratio(ours, district, unit="ticks/s", work=work, against="District 01", target=0.8)


@pytest.mark.parametrize("length", [440, 5000])
@pytest.mark.parametrize("kind", ["generated", "imported"])
def test_one_level(benchmark, ratio, tmp_path, kind, length):
    drawn = rs.generate_level(7, length=length)
    task = rs.skyline(drawn if kind == "generated" else imported(tmp_path, drawn.rows))
    against_district_01(benchmark, ratio, task, f"{kind}, {length:,} columns", SEEDS)


@pytest.mark.parametrize(("length", "n_candidates"), [(200, 1), (5000, 1), (5000, SHARING)])
def test_a_family(benchmark, ratio, length, n_candidates):
    """The making and proving of each seed's level is counted."""
    users = "every training" if n_candidates == 1 else f"every {n_candidates} trainings"
    work = f"a family, {length:,} columns, a new level for {users}"
    seeds = SEEDS if n_candidates == 1 else range(100, 110)
    against_district_01(
        benchmark, ratio, rs.skyline(f"generated:3:{length}"), work, seeds, n_candidates
    )


@pytest.mark.parametrize("status", ["cleared", "exhausted"])
def test_checking_440_columns(benchmark, rate, tmp_path, status):
    rows, work = rs.generate_level(7, length=440).rows, "`level check` on 440 columns"
    if status == "exhausted":  # the worst case: a wall at the very end
        rows = [row[:428] + "#" + row[429:] for row in ("." * 440,) * 4 + rows]
        work += " with no route"
    assert benchmark.pedantic(rs.solve, (imported(tmp_path, rows),), rounds=2).status == status
    rate(benchmark.stats["min"], "s", work=work, target=10)
