"""Logs as trainers really leave them."""

import json
import math
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter
from tensorboard.util.tensor_util import make_tensor_proto

import rewardsmith as rs
from rewardsmith.tasks import Curve

REWARDS = {"speed": 2.0, "fuel": -0.5, "off": 0.0}


def read(folder, log, score="win", generations=4, **keywords):
    run = ["x", "{seed}", "{dir}", "{rewards}"]
    keywords |= {"log": log, "score": score, "generations": generations}
    return rs.CommandTask(run, rewards=REWARDS, **keywords).read(folder)


def read_text(folder, name, text, **keywords):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read(folder, "stdout" if name == "command.log" else name, **keywords)


def write_events(folder, points, time=1, as_tensor=False):
    """Write (tag, step, value) with TensorBoard's own writer, and return the file."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"events.out.tfevents.{time}.host"
    with path.open("wb") as file:
        writer = RecordWriter(file)
        writer.write(Event(file_version="brain.Event:2").SerializeToString())
        for tag, step, x in points:
            value = {"tensor": make_tensor_proto(x)} if as_tensor else {"simple_value": x}
            event = Event(step=step, summary={"value": [{"tag": tag, **value}]})
            writer.write(event.SerializeToString())
    return path


def wins(*pairs):
    return [("win", step, value) for step, value in pairs]


@given(st.integers(1, 20_000), st.integers(1, 50), st.integers(0, 10**9), st.integers(1, 10**6))
def test_a_generation_is_the_mean_of_its_share_of_the_points(n_points, generations, first, stride):
    curve, shares = Curve(), [[] for _ in range(generations)]
    for at in range(n_points):
        curve.add(first + at * stride, at)
        shares[-(-(at + 1) * generations // n_points) - 1].append(at)
    expected = [sum(each) / len(each) if each else None for each in shares]
    slack = 0 if n_points <= 4096 else n_points / 1000
    assert curve.by_generation(generations, curve) == pytest.approx(expected, abs=slack)


TABLES = {
    "plain": "step,win\n1,1\n2,2\n3,3\n4,4\n",
    "twice as long": "win\n0.5\n1.5\n1.5\n2.5\n3\n3\n3.5\n4.5\n",
    "empty cells": "win,loss\n,9\n1,\n,9\n,9\n2,9\nNone,9\n3,9\n\n4\n,9\n",
    "Windows": "\ufeffwin;step\r\n1;1\r\n2;2\r\n3;3\r\n4;4\r\n",
    "UTF-16": "win\tstep\n1\t1\n2\t2\n3\t3\n4\t4\n".encode("utf-16"),
    "a monitor's title": '#{"t_start": 1, "env": "a"}\nl, win\n0, 1\n0, 2\n0, 3\n0, 4\n',
    "NumPy's header": "# win,l\n1,0\n2,0\n3,0\n4,0\n",
    "a torn number": "step,win\n1,1.0\n2,2.0\n3,3.0\n4,4.0\n5,5",
    "a torn row": "step,win,loss\n1,1,0\n2,2,0\n3,3,0\n4,4,0\n5,5",
    "no last line end": "LOSS,WIN\n0,1\n0,2\n0,3\n0,4",
    "a restart": "step,win\n1,1\n2,2\n3,0.3,3\nwin,step\n3,3\n4,4\n",
    "printed objects": "win\nTrue\nnp.float64(2.0)\n\"tensor(3., device='cuda:0')\"\n[4]\n",
    "NaN as not measured": "win\nnan\n1\nnan\n2\nnan\n3\nnan\n4\nnan\n",
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(tmp_path, name):
    scores = read_text(tmp_path, "progress.csv", TABLES[name]).scores
    assert scores == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("name", "text", "score"),
    [
        ("a.jsonl", 'hi\n{"win":1}\n{"win":null}\n{"win":2}\n{"win":3}\n{"win":4}\n{"win":', "win"),
        ("a.json", "".join(f'{{"eval": {{"win": {x}}}}}\n' for x in range(1, 5)), "eval/win"),
        ("a.json", json.dumps([{"eval": {"win": x}} for x in range(1, 5)], indent=1), "eval.win"),
        ("command.log", "w 1\rw 2\n\x1b[1mw\x1b[0m 3\nloss 9\nw 4e0\nw 5", r"^w (\S+)"),
        ("train.log", "w=1 w=2\nw=3\nw=4.", r"w=(\d+)"),
    ],
)
def test_json_and_printed_text(tmp_path, name, text, score):
    assert read_text(tmp_path, name, text, score=score).scores == [1, 2, 3, 4]


def test_a_lone_score_is_the_last_even_without_a_line_end(tmp_path):
    for name, text in {"a.csv": "win\n0.25", "a.json": '{\n"win": 0.25\n}'}.items():
        assert read_text(tmp_path, name, text).scores == [None, None, None, 0.25]
    assert read_text(tmp_path, "command.log", "w 0.25", score=r"w (\S+)").scores[-1] == 0.25


def test_steps_order_a_table_and_one_that_goes_back_replaces_the_rest(tmp_path):
    text = "t,win\n10,0.5\n10,1.5\n20,2\n30,99\n40,99\n30,3\n40,4\n"
    assert read_text(tmp_path, "a.csv", text, step="t").scores == [1, 2, 3, 4]


@pytest.mark.parametrize("text", ["win\n1\n2\nnan\n", "win\n1\n-inf\n", "win\nnan\n"])
def test_a_score_that_ends_not_finite_has_diverged(tmp_path, text):
    assert math.isnan(read_text(tmp_path, "a.csv", text).scores[-1])


@pytest.mark.parametrize("as_tensor", [False, True])
def test_event_files_in_dated_folders_go_on_from_each_other(tmp_path, as_tensor):
    first = wins((10, 1.0), (20, 2.0), (30, 99.0), (40, 99.0))
    write_events(tmp_path / "2026-01-31_23-59", first, 9, as_tensor)
    last = write_events(
        tmp_path / "2026-02-01_00-10", wins((30, 3.0), (40, 4.0), (50, 99.0)), 10, as_tensor
    )
    last.write_bytes(last.read_bytes()[:-3])
    write_events(tmp_path / "other", [("win_rate", 40, 99.0)], 11, as_tensor)
    (tmp_path / "wandb").mkdir()
    (tmp_path / "wandb" / last.name).symlink_to(last)
    assert read(tmp_path, "tensorboard").scores == [1, 2, 3, 4]


def test_a_damaged_event_is_left_out(tmp_path):
    path = write_events(tmp_path, wins((0, 1), (0, 2), (0, 99), (0, 3), (0, 4)))
    damaged = path.read_bytes().replace(np.float32(99).tobytes(), np.float32(77).tobytes())
    path.write_bytes(damaged + bytes(100))
    assert read(tmp_path, "tensorboard").scores == [1, 2, 3, 4]


def test_one_tag_in_two_places_must_be_told_apart(tmp_path):
    write_events(tmp_path / "run/train", wins((1, 9)))
    write_events(tmp_path / "run/eval", wins((1, 1)))
    with pytest.raises(ValueError, match=r"both run/eval/.* and run/train/.* have 'win'"):
        read(tmp_path, "tensorboard")
    assert read(tmp_path, "eval/*tfevents*").scores[-1] == 1
    for name, text in {"2.csv": "t,win\n1,1\n2,2\n", "10.csv": "t,win\n3,3\n4,4\n"}.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match="or give its step"):
        read(tmp_path, "*.csv")
    assert read(tmp_path, "*.csv", step="t").scores == [1, 2, 3, 4]


def test_terms_and_metrics_follow_the_steps_of_the_score(tmp_path):
    dense = [(tag, x, x) for x in range(1, 9) for tag in ("R/speed", "R/off", "watts")]
    write_events(tmp_path, [*dense, ("R/fuel", 5, -1), ("R/fuel", 8, -2), *wins((4, 1), (8, 2))])
    curves = read(tmp_path, "tensorboard", weighted_terms="R/{name}", metrics={"power": "watts"})
    assert curves.scores == [None, 1, None, 2]
    assert curves.terms == {"speed": [0.75, 1.75, 2.75, 3.75], "fuel": [None, None, 2, 4]}
    assert curves.metrics == {"power": [1.5, 3.5, 5.5, 7.5]}
    assert read(tmp_path, "tensorboard", terms={"off": "R/off"}).terms["off"][0] == 1.5


def test_printed_terms_pair_with_their_scores_and_some_may_be_missing(tmp_path):
    text = "".join(f"win {x}\nR/speed: {10 * x}\n" for x in range(1, 5))
    curves = read_text(tmp_path, "command.log", text, score=r"win (.+)", terms=r"R/{name}: (.+)")
    assert curves.terms["speed"] == [10, 20, 30, 40]
    assert curves.terms["fuel"] == [None] * 4


@pytest.mark.parametrize("log", ["tensorboard", "a.csv", "a.jsonl"])
@pytest.mark.parametrize(
    ("keywords", "nearest"),
    [
        ({"score": "eval/sucess"}, "eval/success"),
        ({"score": "loss", "terms": "Rewards/{name}"}, "Reward/speed"),
        ({"score": "loss", "metrics": {"power": "wats"}}, "watts"),
    ],
)
def test_a_missing_tag_is_named_with_the_nearest(tmp_path, log, keywords, nearest):
    tags = "loss", "eval/success", "Reward/speed", "watts"
    write_events(tmp_path, [(tag, 1, 1) for tag in tags])
    (tmp_path / "a.csv").write_text(f"A title\n{','.join(tags)}\n1,1,1,1\n")
    (tmp_path / "a.jsonl").write_text(json.dumps(dict.fromkeys(tags, 1)))
    try:
        said = read(tmp_path, log, **keywords).lack
    except ValueError as error:
        said = str(error)
    assert f"nearest that it has are '{nearest}'" in said


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("t;win\n1;1\n2;0,5\n", "a.csv: line 3: win is '0,5', which is not a number"),
        ("win,win\n1,2\n", "two columns are named win"),
        ("", "no number for 'win'"),
        (bytes(range(256)), "no number for 'win'"),
    ],
)
def test_a_log_that_could_be_misread_is_refused(tmp_path, text, said):
    with pytest.raises(ValueError, match=re.escape(said)):
        read_text(tmp_path, "a.csv", text)


def test_a_whole_line_that_is_not_json_is_refused(tmp_path):
    with pytest.raises(ValueError, match="line 2 is not JSON"):
        read_text(tmp_path, "a.jsonl", '{"win": 1}\n{"win": 2,}\n')


def test_memory_does_not_grow_with_the_log(tmp_path):
    peaks = []
    for n_rows in (5_000, 25_000):
        (tmp_path / "a.csv").write_text("win\n" + "0.5\n" * n_rows)
        tracemalloc.start()
        assert read(tmp_path, "a.csv").scores == [0.5] * 4
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 100_000
