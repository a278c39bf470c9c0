"""A spoilt run is refused, or else it can be read, resumed and verified."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.runs import DATABASE, _database
from tests.fuzz.edits import edited_bytes, edited_tree
from tests.fuzz.outcomes import unshrunk, works_or_is_refused


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    task = rs.skyline(horizon=2, period=1, population=4)
    return rs.evolve(
        task, budget=20, search="neat", workers=1, out=tmp_path_factory.mktemp("sound")
    )


@pytest.fixture(scope="module")
def fresh_copy(sound, tmp_path_factory):
    folder = tmp_path_factory.mktemp("spoilt")
    return lambda: shutil.copytree(sound.path, folder, dirs_exist_ok=True)


def read(folder):
    with rs.Run(folder) as run:
        run.check()
        return rs.Report(folder).tables, list(run.candidates()), list(run.trainings())


def any_row(data, database):
    table = data.draw(st.sampled_from(_database.FORMAT_1_TABLES))
    rows = database.execute(f"SELECT number, body FROM {table}").fetchall()
    return table, *data.draw(st.sampled_from(rows))


@unshrunk
@given(st.data())
@pytest.mark.heavy
def test_damaged_bytes_never_give_another_result(sound, fresh_copy, data):
    file = fresh_copy() / DATABASE
    file.write_bytes(data.draw(edited_bytes(file.read_bytes())))
    with works_or_is_refused():
        read(file.parent)
        assert rs.resume(file.parent, workers=1).stats == sound.stats


@settings(unshrunk, max_examples=15)
@given(st.data())
@pytest.mark.heavy
def test_a_lost_record_is_made_again_or_missed(sound, fresh_copy, data):
    folder = fresh_copy()
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        table, number, _ = any_row(data, database)
        database.execute(f"DELETE FROM {table} WHERE number = ?", [number])
    with works_or_is_refused():
        read(folder)
    with works_or_is_refused():
        assert rs.resume(folder, workers=1).stats == sound.stats
        assert rs.verify(folder, workers=1) is None


@unshrunk
@given(st.data())
def test_an_edited_record_with_a_right_checksum_is_decoded_or_refused(fresh_copy, data):
    folder = fresh_copy()
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        table, number, body = any_row(data, database)
        body = json.dumps(data.draw(edited_tree(json.loads(body))))
        row = number, body, _database.checksum(number, body)
        database.execute(f"REPLACE INTO {table} VALUES (?, ?, ?)", row)
    with works_or_is_refused(), rs.Run(folder) as run:
        _ = run.stages, run.stats, run.seconds, list(run.candidates()), list(run.trainings())
        for conclusion in run.conclusions:
            conclusion.controller.start().report(score=1)
