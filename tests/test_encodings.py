"""Every reader of text takes the encodings that editors, shells and spreadsheets save in."""

from pathlib import Path

import pytest

import rewardsmith as rs
from rewardsmith.runs import StudyFile
from rewardsmith.runs._study_file import note_extension
from tests.neat.scripts import edited

STORED = Path(__file__).parent / "fixtures/format-1"
TABLE = rs.Table({0: {"café": 1.5}, 10: {"報酬": -2}})


def with_legend(path):
    path.with_name("level.csv").write_text("0,0,0,0\n1,1,2,1\n")
    return rs.read_level(path.with_name("level.csv"), path).level


def extended(path):
    note_extension(path.parent, 99)
    return StudyFile.load(path)


READERS = {
    "table.csv": (TABLE.to_csv(), rs.Table.load),
    "table.json": (TABLE.to_json(), rs.Table.load),
    "controller.json": ((STORED / "controller.json").read_text(), rs.Controller.load),
    "level.txt": ("name = café\nS..G\n####\n", rs.read_level),
    "tiles.legend": ("solid = 1\nplatform = 2\n", with_legend),
    "tiles.json": ('{"1": "solid", "2": "platform"}', with_legend),
    "map.txt": ("S.#\n..G\n", lambda path: rs.GridWorld.from_file(path).symbols.tolist()),
    "neat.cfg": (edited(no_fitness_termination=True), rs.NeatConfig.from_file),
    "study.toml": ("seed = 3\nout = 'café'\n", extended),
}


@pytest.mark.parametrize("name", READERS)
def test_the_encoding_makes_no_difference(tmp_path, name):
    path, (text, read) = tmp_path / name, READERS[name]
    path.write_bytes(text.encode())
    clean = read(path)
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        path.write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode(encoding))
        assert read(path) == clean
