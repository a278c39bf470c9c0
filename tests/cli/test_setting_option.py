"""``--setting``, from a search to the files that it leaves."""

import json

import pytest

import rewardsmith as rs

GRID = "--task", "shaping-grid"


@pytest.mark.heavy
def test_a_run_with_settings_is_stored_repeated_extended_and_used(command, tmp_path):
    said = command(
        "evolve",
        *GRID,
        "--setting",
        "epsilon=0.2",
        "--setting",
        "learning_rate",
        "--budget",
        60,
        "--out",
        "a",
    )
    assert "--setting epsilon=0.0" in said.stdout
    with rs.Run(tmp_path / "a") as run:
        first = run.result()
    hand_tuned = {name: each.value for name, each in first.settings.task.rewards.items()}
    assert hand_tuned == {"weight": 0, "learning_rate": 0.02, "epsilon": 0.2}
    assert "epsilon (setting)" in (tmp_path / "a/report.html").read_text("utf-8")

    again = json.loads(command("evolve", "a/study.toml", "--out", "b", "--json").stdout)
    assert again["constants"] == first.constants
    command("resume", "a", "--budget", 120)
    command("verify", "a")

    taken_up = command("train", *GRID, "--controller", "b", "--json").stdout
    asked_for = command(
        "train", *GRID, "--controller", "b", "--setting", "epsilon", "--json"
    ).stdout
    assert json.loads(taken_up)["scores"] == json.loads(asked_for)["scores"]


def test_an_edit_of_a_setting_is_compared_with_the_learners_own(command):
    said = json.loads(
        command("compare", "learning_rate=0.3", *GRID, "--seeds", 40, "--json").stdout
    )
    assert said["baseline"] == {"weight": 0, "learning_rate": 0.02}
    assert said["verdict"]["outcome"] == "better"


@pytest.mark.heavy
def test_a_study_file_may_list_names(command, tmp_path):
    (tmp_path / "study.toml").write_text('task = "shaping-grid"\nsettings = ["epsilon"]\n')
    said = json.loads(command("evolve", "study.toml", "--preset", "smoke", "--json").stdout)
    assert list(said["constants"]) == ["weight", "epsilon"]
