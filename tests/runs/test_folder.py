"""A run's folder: what is never replaced, how large it grows, and where SQLite cannot work."""

import errno
import sqlite3
from contextlib import closing

import pytest

import rewardsmith as rs
from rewardsmith.runs._database import without_host
from tests.synthetic import hill, luck, scoring


@pytest.mark.parametrize(
    "name", ["report.html", "replay.gif", "controller.json", "study.toml", ".lock", "trials"]
)
def test_a_new_run_replaces_no_file_that_it_finds(tmp_path, name):
    (tmp_path / name).write_text("a week of work")
    with pytest.raises(ValueError, match=f"holds a {name}"):
        rs.evolve(scoring(hill), budget=20, out=tmp_path)
    assert (tmp_path / name).read_text() == "a week of work"


def test_a_run_s_size_grows_no_faster_than_its_rewards(tmp_path):
    def size(count):
        rewards = {f"r{number}": 1.0 for number in range(count)}
        task = scoring(lambda trial: luck(trial.seed, trial.rewards["r0"]), rewards=rewards)
        path = rs.evolve(task, budget=100, search="neat", out=tmp_path / str(count)).path
        return sum(each.stat().st_size for each in path.iterdir())

    assert size(100) < 10 * size(10)


def test_a_file_system_without_locks_is_read_but_never_written(tmp_path, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    before = rs.evolve(scoring(hill), budget=20, out=tmp_path / "old")
    monkeypatch.setattr(pytest.importorskip("fcntl"), "lockf", no_locks)
    with pytest.raises(ValueError, match="has no file locks"):
        rs.evolve(scoring(hill), budget=20, out=tmp_path / "new")
    with rs.Run(before.path) as run:
        assert run.result().verdict == before.verdict


def test_a_windows_share_makes_a_uri_that_sqlite_takes():
    uri = without_host("file://server/my%20runs/run%231/run.sqlite")
    assert uri == "file:////server/my%20runs/run%231/run.sqlite"
    with closing(sqlite3.connect(f"{uri}?mode=memory", uri=True)):
        pass
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect("file://server/share/run.sqlite?mode=memory", uri=True)
