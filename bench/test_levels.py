"""Other levels cost no more per tick than District 01, and a long level is checked in seconds."""

import time
from itertools import count, islice, product

import pytest

import rewardsmith as rs
from rewardsmith.trial import Lab, as_schedule

TO_VGLC = str.maketrans(".#=^SCG", "-XS----")  # which has no platforms, spikes or marks
ROUNDS = 3


def imported(folder, rows):
    (file := folder / "imported.txt").write_text("\n".join(rows).translate(TO_VGLC))
    return rs.read_level(file).level


def tick_rate(task, seeds):
    """Return the ticks a second of whole trainings on one thread, with the making of levels."""
    start = time.process_time()
    with Lab(task, 1) as lab:
        lab.cross("search", {0: as_schedule({}, task.hand_tuned)}, seeds)
    return lab.n_ticks / (time.process_time() - start)


@pytest.mark.parametrize(
    ("kind", "length"), [("family", 200), *product(["generated", "imported"], [440, 5000])]
)
def test_ticks_a_second_against_district_01(benchmark, ratio, tmp_path, kind, length):
    drawn = rs.generate_level(7, length=length)
    levels = {"generated": drawn, "imported": imported(tmp_path, drawn.rows)}
    task = rs.skyline(levels.get(kind, f"generated:3:{length}"))
    ours, district, seeds = [], [], count()

    def one_round():
        fresh = list(islice(seeds, 8))  # so a family makes a new level for every training
        ours.append(tick_rate(task, fresh))
        district.append(tick_rate(rs.skyline(), fresh))

    benchmark.pedantic(one_round, rounds=ROUNDS)
    ratio(max(ours), max(district), unit="ticks/s", target=0.8)


@pytest.mark.parametrize("status", ["cleared", "exhausted"])
def test_checking_440_columns_takes_under_ten_seconds(benchmark, ratio, tmp_path, status):
    rows = rs.generate_level(7, length=440).rows
    if status == "exhausted":  # the worst case: a wall at the very end
        rows = [row[:428] + "#" + row[429:] for row in ("." * 440,) * 4 + rows]
    level = imported(tmp_path, rows)
    start = time.process_time()
    assert benchmark.pedantic(rs.solve, (level,)).status == status
    ratio(1 / (time.process_time() - start), 1 / 10, unit="checks/s", target=1)
