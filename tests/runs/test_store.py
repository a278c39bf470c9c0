"""What a run's folder holds, and what happens when it is extended, altered or damaged."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import rewardsmith as rs
from rewardsmith.evidence import Design, Pairs, reach_verdict
from rewardsmith.runs import _database
from tests.synthetic import changing_gain, synthetic

TASK = synthetic(lambda octaves, noise: changing_gain(octaves) + noise.gauss(0, 0.3))
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return rs.evolve(TASK, budget=200, search="neat", out=tmp_path_factory.mktemp("original"))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original.path, tmp_path / "run")


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "old")


@pytest.fixture
def built_in(tmp_path):
    return rs.evolve(rs.skyline(horizon=4, population=20), budget=20, out=tmp_path / "new").path


def files(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir() if each.name != ".lock"}


def rewrite(folder, table, number, change):
    """Alter a record as only a forger would, with its checksum put right."""
    with closing(sqlite3.connect(folder / "run.sqlite")) as database, database:
        query = f"DELETE FROM {table} WHERE number = ? RETURNING body"
        record = json.loads(database.execute(query, (number,)).fetchone()[0])
        if change:
            change(record)
            _database.insert(database, table, number, _database.encode(record))


def test_storing_a_run_does_not_change_it(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unstored = rs.evolve(TASK, budget=200, search="neat")
    assert not list(tmp_path.iterdir())
    for name in ("verdict", "controller", "constants", "stats", "trainings"):
        assert getattr(unstored, name) == getattr(original, name)
    assert rs.Controller.load(original.path / "controller.json") == original.controller


def test_the_folder_is_enough_to_redo_the_verdict(original):
    with rs.Run(original.path) as run:
        entries = [entry for _, entry in run.trainings()]
        born = {number for number, _ in run.candidates()}
    assert len(entries) == original.trainings
    assert {each.candidate for each in entries} == born | {0, -1, -2}
    test = [each for each in entries if each.phase == "test"]
    sides = ([x.training for x in test if (x.candidate == 0) == which] for which in (False, True))
    redone = reach_verdict(Pairs(*sides, 1), Design(40))
    assert (redone.low, redone.high) == (original.verdict.low, original.verdict.high)


def test_a_run_is_never_overwritten(folder):
    before = files(folder)
    with pytest.raises(ValueError, match="never overwritten"):
        rs.evolve(TASK, budget=50, out=folder)
    assert files(folder) == before


def test_resuming_a_finished_run_trains_and_changes_nothing(original, folder):
    before = files(folder)
    assert rs.resume(folder, task=synthetic(None)).verdict == original.verdict
    assert files(folder) == before


@pytest.mark.heavy
def test_an_extension_searches_on_and_is_tested_on_new_seeds_at_half_the_alpha(original, folder):
    second, third = (rs.resume(folder, task=TASK, budget=total) for total in (500, 900))
    assert [each.verdict.alpha for each in (original, second, third)] == [0.05, 0.025, 0.0125]
    assert third.stats[: len(original.stats)] == original.stats
    assert original.trainings < second.trainings <= 500 < third.trainings <= 900
    with rs.Run(folder) as run:
        seeds = [x.seed for _, x in run.trainings() if (x.phase, x.candidate) == ("test", 0)]
    assert len(set(seeds)) == sum(each.verdict.seeds for each in (original, second, third))
    assert rs.Controller.load(folder) == third.controller
    assert rs.verify(folder, task=TASK) is None
    with pytest.raises(ValueError, match="at least 1,100"):
        rs.resume(folder, task=TASK, budget=400)


@pytest.mark.parametrize(
    ("table", "number", "change", "message"),
    [
        ("trainings", 17, lambda x: x["training"].update(objective=0.5), "training 17 differs"),
        ("trainings", 30, None, "training 30 is missing"),
        ("stats", 1, lambda x: x.update(margin=x["margin"] * (1 + 2**-50)), "meta-generation 1"),
        ("conclusions", 0, lambda x: x["verdict"].update(low=9.0), "/verdict/low"),
    ],
)
def test_verify_names_the_first_difference(folder, table, number, change, message):
    rewrite(folder, table, number, change)
    assert message in rs.verify(folder, task=TASK)


def test_verify_exits_with_1_at_a_difference(built_in, command):
    command("verify", built_in)
    rewrite(built_in, "stats", 0, lambda x: x.update(ticks=1))
    assert "meta-generation 0 differs at /ticks" in command("verify", built_in, status=1).stdout


def test_a_changed_task_is_refused(folder):
    with pytest.raises(ValueError, match="its rewards"):
        rs.resume(folder, task=TASK.with_rewards({"a": 2}))
    with pytest.raises(ValueError, match="pass it again"):
        rs.resume(folder)


def test_a_setting_added_since_the_run_was_stored_does_not_stop_it(built_in):
    rewrite(built_in, "settings", 0, lambda x: x["task"]["options"]["neat"].pop("size_inertia"))
    assert rs.verify(built_in) is None


@pytest.mark.parametrize("part", ["game", "engine", "search"])
def test_another_version_can_be_read_but_not_resumed_or_verified(built_in, part):
    def age(settings):
        if part == "search":
            settings["search_version"] = 0
        else:
            settings["task"]["versions"][part] = 0

    rewrite(built_in, "settings", 0, age)
    with rs.Run(built_in) as run:
        assert run.result().verdict.seeds == 6
    for action in (rs.resume, rs.verify):
        with pytest.raises(ValueError, match=f"{part} version 0"):
            action(built_in)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda _: b"", "not a rewardsmith run"),
        (lambda _: b"level,score\n1,2\n", "not a rewardsmith run"),
        (lambda good: good[:68] + bytes(4) + good[72:], "not a rewardsmith run"),
        (lambda good: good[:63] + b"\3" + good[64:], "format version 3"),
        (lambda good: good[: len(good) // 2], "damaged"),
        (lambda good: good.replace(b'"phase":"test"', b'"phase":"tent"'), "damaged"),
    ],
)
def test_a_damaged_foreign_or_newer_file_is_refused_and_left_alone(folder, spoil, message):
    file = folder / "run.sqlite"
    file.write_bytes(spoil(file.read_bytes()))
    before = files(folder)
    for action in (rs.resume, rs.verify):
        with pytest.raises(ValueError, match=message):
            action(folder, task=TASK)
    assert files(folder) == before


def test_a_flipped_byte_is_reported_or_harmless(folder):
    def read():
        with rs.Run(folder) as run:
            run.check()
            return [list(run.bodies(table)) for table in _database.TABLES]

    file, expected, chance = folder / "run.sqlite", read(), random.Random(0)
    good, messages = file.read_bytes(), []
    page_size = int.from_bytes(good[16:18])
    for _ in range(150):
        spoiled = bytearray(good)
        # Half of the flips land where pages keep their structure.
        page = chance.randrange(0, len(good), page_size)
        spoiled[page + chance.randrange(chance.choice([120, page_size]))] ^= 1 << chance.randrange(
            8
        )
        file.write_bytes(spoiled)
        try:
            assert read() == expected
        except ValueError as error:
            messages.append(str(error))
    assert messages
    assert all(str(file) in each for each in messages)


def test_a_run_and_a_controller_of_format_1_open_whole(old):
    with rs.Run(old) as run:
        run.check()
        result, entries = run.result(), [entry for _, entry in run.trainings()]
        assert [stage.budget for stage in run.stages] == [20, 40]
    assert (len(entries), sum(x.training.ticks for x in entries)) == (
        result.trainings,
        result.ticks,
    )
    assert b"".join(each.to_bytes() for each in result.stats) == (old / "stats.jsonl").read_bytes()
    controller = rs.Controller.load(old / "controller.json")
    assert controller == result.controller
    opening = next(x.training.rewards[0][1] for x in reversed(entries) if x.candidate > 0)
    assert list(controller.start().rewards.values()) == opening
    with pytest.raises(ValueError, match=r"made with \w+ version 1"):
        rs.verify(old)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x.update(version=3), "format version 3"),
        (lambda x: x.pop("format"), "not a rewardsmith controller"),
        (lambda x: x["genome"]["connections"][0].update(source=10**12), "does not have"),
        (lambda x: x["genome"]["connections"][0].update(source=0, target=0), "cycle"),
        (lambda x: x["rewards"].pop("time_bonus"), "3 rewards"),
        (lambda x: x["scale"].update(spread=0), "spread"),
    ],
)
def test_an_edited_controller_is_checked(old, change, message):
    fields = json.loads((old / "controller.json").read_text())
    change(fields)
    (old / "controller.json").write_text(json.dumps(fields))
    with pytest.raises(ValueError, match=message):
        rs.Controller.load(old)


def test_opening_a_run_leaves_the_lock_of_a_write_in_the_same_program(folder):
    file = folder / "run.sqlite"
    intrude = (
        f"import sqlite3; sqlite3.connect({str(file)!r}, timeout=0).execute('BEGIN IMMEDIATE')"
    )
    with closing(_database.connect(file)[0]) as writer:
        writer.execute("BEGIN IMMEDIATE")
        rs.Run(folder).close()
        other = subprocess.run([sys.executable, "-c", intrude], capture_output=True, text=True)
    assert "database is locked" in other.stderr
