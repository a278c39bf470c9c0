import json
import sys

import pytest

import rewardsmith as rs
from rewardsmith import cli


@pytest.fixture
def main(tmp_path, monkeypatch, capsys):
    """Run the command in this process, which is quicker, and return what it printed."""

    def run(line, status=0):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["rewardsmith", *line.split()])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        assert ending.value.code == status
        return capsys.readouterr()

    return run


@pytest.mark.heavy
def test_a_smoke_run_prints_its_meta_generations_and_that_it_is_not_evidence(main, tmp_path):
    printed = main("evolve --preset smoke").out
    assert [line.split()[0] for line in printed.splitlines()[:4]] == ["meta-gen", "0", "1", "2"]
    assert "not evidence" in printed
    result = json.loads(main("evolve --preset smoke --json").out)
    assert (result["trainings"], result["verdict"]) == (21, None)
    assert result["ticks"] == sum(each["ticks"] for each in result["stats"])
    assert len(list(tmp_path.glob("runs/*/run.sqlite"))) == 2


@pytest.mark.heavy
def test_a_run_prints_its_verdict_and_its_controller_can_be_used(main):
    printed = main("evolve --budget 20 --skill novice --out run").out
    for part in ("inconclusive", "Tested", "Margin", "Seeds won", "search: constants"):
        assert part in " ".join(printed.split())
    assert "To paste" not in printed
    verdict = json.loads(main("resume run --json").out)["verdict"]
    assert verdict["low"] <= verdict["margin"] <= verdict["high"]

    trained = json.loads(main("train --controller run/controller.json --json --seed 3").out)
    agent = rs.train(rs.skyline(skill="novice"), rs.Controller.load("run"), seed=3)
    assert trained["best_max_px"] == agent.outcome.max_px
    assert json.loads(main("compare run --seeds 3 --skill skilled --json").out)["trainings"] == 6


def test_train_reports_its_first_clear(main):
    result = json.loads(main("train --generations 30 --json").out)
    assert result["generations"] == len(result["scores"]) == 30
    assert result["first_clear_generation"] == result["scores"].index(193 * 32)
    short = json.loads(main("train --generations 1 --population 3 --json").out)
    assert short["first_clear_generation"] is None
    assert 3 <= short["ticks"] < result["ticks"] / 1000


def test_compare_takes_plain_numbers_inline_or_in_a_file(main, tmp_path):
    (tmp_path / "edit.json").write_text('{"death_penalty": 400, "time_bonus": 1}')
    expected = rs.compare(rs.skyline(), {"death_penalty": 400, "time_bonus": 1}, seeds=3)
    for schedule in ("death_penalty=400,time_bonus=1", "edit.json"):
        verdict = json.loads(main(f"compare {schedule} --seeds 3 --json").out)["verdict"]
        assert verdict["margin"] == expected.margin != 0


def test_a_dry_run_shows_the_split_and_writes_nothing(main, tmp_path):
    plan = json.loads(main("evolve --dry-run --budget 1000 --json").out)
    assert 990 < sum(plan["costs"].values()) == plan["trainings"] <= 1000
    assert 2.8 / 100**0.5 < plan["detectable_gain"] < 3 / 100**0.5  # early looks cost a little
    assert "0.29 standard deviations" in main("evolve --dry-run --budget 1000").out
    assert not list(tmp_path.iterdir())


def test_a_dry_run_lists_the_plain_zeros_that_will_not_be_searched(main):
    assert "clear_bonus is a plain 0" in main("evolve --dry-run --reward clear_bonus=0").out


@pytest.mark.parametrize("schedule", ["run", "run/controller.json"])
def test_compare_tests_a_run_on_its_own_task_under_the_options_that_are_typed(main, schedule):
    task = rs.skyline("district03", "novice", rewards={"death_penalty": 100}, population=20)
    main("evolve --dry-run")
    answer = rs.evolve(task, budget=20, out="run").controller
    other = rs.skyline("district03", "expert", rewards={"death_penalty": 100}, population=20)
    for typed, expected in (("", task), ("--skill expert", other)):
        verdict = json.loads(main(f"compare {schedule} --seeds 3 --json {typed}").out)["verdict"]
        assert verdict["mean"] == rs.compare(expected, answer, seeds=3).mean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evolve --level distrct01", "did you mean 'district01'"),
        ("evolve --reward death_penalti=3", "did you mean 'death_penalty'"),
        ("evolve --reward death_penalty=nan", "death_penalty must be a finite number"),
        ("evolve --reward death_penalty", "NAME=VALUE"),
        ("evolve --skill export", "did you mean 'expert'"),
        ("evolve --preset quik", "did you mean 'quick'"),
        ("evolve --task skylin", "did you mean 'skyline'"),
        ("evolve --budget 0", "budget must be"),
        ("evolve --workers 0", "workers must be"),
        ("evolve --seed -1", "seed must be"),
        ("train --population 0", "population must be"),
        ("train --generations 0", "generations must be"),
        ("train --controller missing.json", "missing.json"),
        ("resume nowhere", "no run in nowhere"),
        ("stats nowhere", "no run in nowhere"),
    ],
)
def test_bad_settings_exit_with_2_and_their_cause(main, tmp_path, line, message):
    printed = main(line, status=2)
    assert message in printed.err
    assert not printed.out
    assert not list(tmp_path.iterdir())


def test_importing_and_help_leave_numpy_and_the_kernels_alone(command):
    imports = command("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "typer" in imports
    assert "numpy" not in imports
    assert "kernels" not in imports


def test_a_width_a_warm_start_and_a_stored_comparison(main, tmp_path):
    first = "evolve --task shaping-grid --budget 30 --width 4 --out a --json"
    assert json.loads(main(first).out)["stats"][0]["candidate_count"] == 4 + 1
    main("evolve --task shaping-grid --budget 20 --warm-start a --out b")
    with rs.Run(tmp_path / "b") as run:
        assert len(run.settings.warm_start) > 18
    compared = json.loads(main("compare a --budget 24 --out c --json").out)
    assert json.loads(main("resume c --json").out)["verdict"] == compared["verdict"]


def test_task_takes_a_study_file_as_it_does_in_other_commands(main, tmp_path):
    (tmp_path / "a.toml").write_text("budget = 50\n")
    assert json.loads(main("evolve --task a.toml --dry-run --json").out)["trainings"] == 50
    assert "one study file" in main("evolve a.toml --task a.toml", status=2).err
