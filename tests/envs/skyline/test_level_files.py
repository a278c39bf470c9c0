"""Level files in each format, as people save them."""

import dataclasses
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs.skyline import level_text

OWN = """\
..............
....==....E...
.S.....C.###.G
####^^########
"""

MARIO = """\
------o-------
---?S---%%----
-M--1---||-<>F
--g--B-----[]#
XXXXXb-XXXXXXX
"""

NUMBERS = np.array([[0, 0, 0, 0, 3, 3, 0, 0], [0, 0, 0, 9, 0, 0, 0, 0], [1, 1, 1, 2, 2, 1, 1, 1]])


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def write_and_read(contents, legend=None, legend_name="level.legend"):
        folder = tmp_path_factory.mktemp("level")
        raw = contents if isinstance(contents, bytes) else contents.encode()
        (folder / "level.txt").write_bytes(raw)
        if legend is not None:
            (folder / legend_name).write_text(legend)
        is_beside = legend_name == "level.legend"
        return rs.read_level(folder / "level.txt", None if is_beside else folder / legend_name)

    return write_and_read


def table(numbers, separator=",", end=""):
    return "".join(separator.join(map(str, row)) + end + "\n" for row in numbers)


def test_our_own_format_is_read_as_it_is_written(read):
    assert read(OWN) == (rs.Level("level", tuple(OWN.split())), [])


def test_settings_name_the_level_and_set_the_runners_motion(read):
    level = read(f"Name: On the platform\njump = 5\n{OWN}SPEED: 7.5\n").level
    assert level == rs.Level("On the platform", tuple(OWN.split()), 5, 7.5)


def test_a_written_level_reads_back_the_same(read):
    level = dataclasses.replace(rs.generate_level(3, difficulty=5), jump=10 / 3)
    assert read(level_text(level)) == (level, [])


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last line end": str.rstrip,
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "padded": lambda text: "".join(f"  {line} \t\n" for line in text.split()),
    "ragged": lambda text: "".join(f"{line.rstrip('.-') or line[0]}\n" for line in text.split()),
    "title": lambda text: f"Up in the air\n{text}",
    "comments": lambda text: f"# drawn at the café\n{text}// all solid".encode("cp1252"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [OWN, MARIO, table(NUMBERS)], ids=["own", "mario", "csv"])
def test_the_way_of_saving_makes_no_difference(read, text, saving):
    assert read(SAVINGS[saving](text)).level == read(text).level


def test_mario_tiles_become_ours_with_a_longer_jump(read):
    level = read(MARIO).level
    assert level.rows == (
        "..............",
        "...##...==....",
        ".S.........##G",
        "..E..#.....###",
        "######.#######",
    )
    assert (level.jump, level.speed) == (4.25, 6)


@pytest.mark.parametrize(("wall", "gap", "cleared"), [(4, 0, True), (0, 8, True), (5, 0, False)])
def test_an_imported_runner_jumps_four_tiles_high_and_eight_long(read, wall, gap, cleared):
    rows = ["-" * 30] * (6 - wall) + ["-" * 8 + "X" + "-" * 21] * wall
    level = read("\n".join([*rows, "X" * 8 + "-" * gap + "X" * (22 - gap)])).level
    assert rs.solve(level, "novice").outcome.cleared == cleared


def saved_by_numpy():
    np.savetxt(text := io.StringIO(), NUMBERS)
    return text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        table(NUMBERS),
        table(NUMBERS, end=","),
        table(NUMBERS, "\t"),
        table(NUMBERS, ""),
        table(NUMBERS.astype(float), ", "),
        table(np.where(NUMBERS, NUMBERS - 1, -1)),  # Tiled: 0 is a tile, and -1 is none
        table(np.where(NUMBERS, NUMBERS.astype(str), "")),
        "sep=;\n" + table(NUMBERS, ";") + ";;;;;;;\n",
        saved_by_numpy(),
    ],
)
def test_numbers_without_a_legend_are_air_or_solid(read, text):
    level, notes = read(text)
    assert [row.replace("S", ".").replace("G", ".") for row in level.rows] == [
        "....##..",
        "...#....",
        "########",
    ]
    assert "With no legend" in notes[0]


@pytest.mark.parametrize(
    ("legend", "name"),
    [
        ("solid = 1-2\nplatform = 3\nSpikes: 9", "level.legend"),
        ("0,air\n1,solid\n2,solid\n3,platform\n9,hazard", "tiles.csv"),
        (json.dumps({"1-2": "solid", "3": "platform", "9": "spikes"}), "tiles.json"),
        (
            '{"tiles": {"0": ["passable"], "1": ["solid", "ground"], "2": ["hazard", "solid"],'
            '"3": ["solid", "platform"], "9": ["damaging", "hazard"]}}',
            "corpus.json",
        ),
    ],
)
def test_a_legend_gives_numbers_their_meaning(read, legend, name):
    flipped = np.where(NUMBERS == 3, 3 | 1 << 31, NUMBERS)
    rows = read(table(flipped), legend, name).level.rows
    assert rows == ("....==..", ".S.^..G.", "########")


def test_an_empty_legend_does_not_make_every_tile_solid(read):
    with pytest.raises(ValueError, match="the legend is empty"):
        read(table(NUMBERS), "\n")


def test_a_legend_in_the_file_adds_to_the_known_tiles(read):
    assert read("solid = Z\n" + OWN.replace("###.", "ZZZ.")).level == read(OWN).level


def test_missing_marks_are_placed_on_the_floor_and_reported(read):
    ceiling, air = "X" * 160, "-" * 160
    floor = "--" + "X" * 48 + "-" * 8 + "X" * 99 + "---"
    pocket = "X" * 100 + "-" * 10 + "X" * 50
    rows = [air, ceiling, *[air] * 6, floor, floor[:58] + pocket[58:157] + "---", floor]
    level, notes = read("\n".join(rows))
    assert level.spawns == [(3, 7), (48, 7), (104, 7)]  # not on the ceiling, nor in the pocket
    assert level.find("G") == [(155, 7)]
    assert notes[1:] == [
        "No start is marked, so it was placed in row 8, column 4.",
        "No goal is marked, so it was placed in row 8, column 156.",
        "No checkpoint is marked, so they were placed in: row 8, column 49; row 8, column 105.",
    ]


def test_imported_enemies_are_dropped_removed_or_merged_and_each_is_reported(read):
    level, notes = read("------E----E--------\n-M-------------EE--F\nXXXXXXXXXX---XXXXXXX")
    assert level.find("E") == [(6, 1), (15, 1)]
    assert notes[1:] == [
        "Enemies in mid-air were dropped to the floor: row 1, column 7.",
        "Enemies in mid-air with nowhere to land were removed: row 1, column 12.",
        "Enemies within two tiles of another were merged into it: row 2, column 17.",
    ]


def test_a_flagpole_is_one_goal(read):
    assert read("...G\nS..G\n####").level.find("G") == [(3, 1)]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("jump = 4\n\n.....\n.S.ZG\n#####", r"unknown tile 'Z' in row 2, column 4 \(line 4\)"),
        ("-----\nXX~XX", "unknown tile '~' in row 2, column 3"),
        ("S   G\n#####", "unknown tile ' ' in row 1, column 2"),
        ("solid = 1\n0,0,0\n1,7,1", "unknown tile '7' in row 2, column 2"),
        ("jmup = 4\n" + OWN, "line 1: unknown setting 'jmup'; did you mean 'jump'"),
        ("jump = high\n" + OWN, "jump must be a number"),
        ("jump = 40\n" + OWN, "jump must be from 1 to 8"),
        ("solid = 1\nair = 0-3\n0,0\n1,1", "tile '1' two meanings"),
        (table([range(8), *NUMBERS]), "line 1 numbers the columns"),
        ("S.G.G\n#####", "needs one goal"),
        ("-----\n-----", "no floor"),
        ("\n\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        ('<?xml version="1.0"?>\n<map width="2">\n0,0,\n1,1\n</map>', "Tiled.*CSV"),
        ('return {\n  tiledversion = "1.11.0",\n}', "Tiled.*CSV"),
        pytest.param(
            json.dumps({"layers": [{"data": [0] * 20_000, "type": "tilelayer"}]}, indent=1),
            "Tiled.*CSV",
            id="tmj",
        ),
        ('{\n\t"__header__": {},\n\t"levels": []\n}', "LDtk.*CSV"),
        ('{"rows": [[0, 0], [1, 1]]}', "JSON or XML"),
        pytest.param("-" * 50_001 + "\nX", "50,000 columns", id="wide"),
        pytest.param("0,0\n" * 257, "256 rows", id="tall"),
        pytest.param(("-" * 10_000 + "\n") * 201, "2,000,000 tiles", id="large"),
        pytest.param("-" * (2**24 + 1), "16 MB", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, contents, message):
    with pytest.raises(ValueError, match=f"level.txt: .*{message}"):
        read(contents)


@given(st.sampled_from([".#=^ECSG.#\n", "--XX%EM\n", "01-1,,;\n", 'a =:"\t\n']).flatmap(st.text))
def test_any_text_gives_a_playable_level_or_a_message(read, text):
    try:
        level = read(text).level
    except ValueError as error:
        message = str(error)
    else:
        assert len(rs.Game(level).observe()) == 16
        return
    assert "level.txt" in message
