"""``report``, ``replay``, and what ``evolve`` and ``train`` leave behind."""

import json
import runpy
from pathlib import Path

import pytest
from PIL import Image

import rewardsmith as rs


def test_replay_writes_both_sides_to_a_gif(command, skyline_run, tmp_path):
    done = command("replay", skyline_run.path, "--out", "a.gif", "--speed", 10, "--json")
    printed = json.loads(done.stdout)
    at = skyline_run.sides.seeds.index(printed["seed"])
    assert printed["baseline"]["max_px"] == max(skyline_run.sides.baseline[at].scores)
    ticks = max(printed[side]["ticks"] for side in ("controller", "baseline"))
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.size, gif.n_frames) == ((1284, 380), -(-ticks // 30) + 1)


def test_train_writes_a_gif(command, tmp_path):
    done = command("train", "--generations", 1, "--population", 10, "--gif", "a.gif", "--json")
    with Image.open(tmp_path / json.loads(done.stdout)["gif"]) as gif:
        assert gif.size == (640, 380)
        assert gif.n_frames > 10


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("report nowhere", "there is no run in nowhere"),
        ("report RUN --out run.sqlite", "ends in .html"),
        ("replay RUN", "hungry-thirsty has no replays"),
        ("train --gif missing/a.gif", "there is no folder missing"),
        ("train --task hungry-thirsty --gif a.gif", "--gif does not apply"),
    ],
)
def test_bad_input_is_refused_with_its_cause(command, grid_run, tmp_path, words, cause):
    arguments = (grid_run.path if word == "RUN" else word for word in words.split())
    assert cause in command(*arguments, status=2).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.heavy
def test_a_report_that_cannot_be_written_does_not_hide_the_result(command, tmp_path):
    rs.evolve(rs.skyline(), preset="smoke", out=tmp_path / "run")
    (tmp_path / "run" / "report.html").mkdir()
    done = command("resume", "run", "--json")
    printed = json.loads(done.stdout)
    assert (printed["trainings"], printed["report"]) == (21, None)
    assert "warning: the run is safe, but has no new report" in done.stderr
    assert rs.Report(tmp_path / "run").is_finished


def test_the_readmes_pictures_are_made_from_a_run(skyline_run, tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "media" / "make.py"))
    script["make_pictures"](rs.Report(skyline_run.path), tmp_path)
    with Image.open(tmp_path / "replay.gif") as gif, Image.open(tmp_path / "learning.png") as png:
        assert gif.n_frames > 10
        assert png.width == 2 * gif.width
