"""The other searches, from the command."""

import json

import pytest

import rewardsmith as rs

pytestmark = pytest.mark.heavy

TASK = "--task", "hungry-thirsty"


def test_constants_are_printed_to_paste_and_the_study_file_repeats_the_run(command):
    printed = command("evolve", "--task", "shaping-grid", "--budget", 40, "--out", "run")
    (line,) = (each for each in printed.stdout.splitlines() if each.startswith("To paste"))
    again = json.loads(command("evolve", "run/study.toml", "--json").stdout)
    assert again["search"] == "constants"
    assert line.split()[2:] == ["--reward", f"weight={again['constants']['weight']}"]


def test_a_timetable_is_printed_and_exported_as_it_was_tested(command, tmp_path):
    printed = command("evolve", *TASK, "--search", "pbt", "--budget", 40, "--out", "run").stdout
    command("export", "run", "--out", "table.csv")
    table = rs.Table.load(tmp_path / "table.csv")
    with rs.Run(tmp_path / "run") as run:
        tested = run.result().sides.controller[0].rewards
    assert [(at, list(table.rows[at].values())) for at in range(0, 25, 5)] == tested
    last = printed.partition("from 20: ")[2].splitlines()[0]
    assert json.loads(last) == pytest.approx(table.rows[24], 5e-3)
