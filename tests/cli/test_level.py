"""``level check``, ``level generate`` and ``--level``."""

import json
from unittest.mock import Mock

import pytest
from PIL import Image

import rewardsmith as rs
from rewardsmith.cli._level import generate

WALL = "\n".join(["-" * 16, *["-------X--------"] * 5, "X" * 16])


def test_check_gives_inputs_that_clear_a_generated_level_and_draws_it(command, tmp_path):
    text = command("level", "generate", "--seed", 4, "--length", 80, "--difficulty", 5).stdout
    (tmp_path / "made.txt").write_text(text)
    done = command("level", "check", "made.txt", "--picture", "made.png", "--json")
    game = rs.Game(rs.generate_level(4, length=80, difficulty=5))
    for action, ticks in json.loads(done.stdout)["inputs"]:
        for _ in range(ticks):
            game.tick(action)
    assert game.outcome.cleared
    with Image.open(tmp_path / "made.png") as picture:
        assert picture.width == 80 * 16


@pytest.mark.heavy
def test_check_shows_where_a_level_is_blocked_and_what_it_assumed(command, tmp_path):
    (tmp_path / "wall.txt").write_text(WALL)
    done = command("level", "check", "wall.txt", "--skill", "novice", status=1)
    assert "column 7:" in done.stdout
    assert "@#" in done.stdout
    assert "was exhausted" in done.stdout
    assert "No start is marked, so it was placed in row 6, column 2." in done.stderr
    assert "gave up" in command("level", "check", "wall.txt", "--max-states", 20, status=1).stdout


def test_a_level_saved_with_a_higher_jump_can_be_trained_on(command, tmp_path):
    (tmp_path / "wall.txt").write_text(WALL)
    command("level", "check", "wall.txt", "--jump", 5.5, "--out", "high.txt")
    done = command("train", "--level", "high.txt", "--generations", 5, "--json")
    assert json.loads(done.stdout)["first_clear_generation"] is not None


def test_a_file_that_is_there_is_never_written_over(command, tmp_path):
    (tmp_path / "mine.txt").write_text(WALL)
    assert "already there" in command("level", "generate", "--out", "mine.txt", status=2).stderr
    assert (tmp_path / "mine.txt").read_text() == WALL


def test_a_picture_replaces_only_an_earlier_one_and_never_in_part(tmp_path, monkeypatch):
    ours, theirs = tmp_path / "ours.png", tmp_path / "theirs.png"
    Image.new("L", (1, 1)).save(theirs)
    with pytest.raises(ValueError, match="already there"):
        generate(picture=theirs)
    for length in (90, 80):
        generate(length=length, picture=ours)
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError("the disk is full")))
    with pytest.raises(OSError, match=r"ours\.png"):
        generate(length=70, picture=ours)
    with Image.open(ours) as new, Image.open(theirs) as old:
        assert (new.width, old.width) == (80 * 16, 1)
    assert len(list(tmp_path.iterdir())) == 2
