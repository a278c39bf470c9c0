"""Taking a result home: the controller in a loop of one's own, and tables in files."""

import csv
import json
import math
from statistics import fmean

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.schedules import Scale, load_schedule
from rewardsmith.search._base import Finalist
from rewardsmith.search._neat import NeatSearch
from tests.controllers import controller_for

REWARDS = {"speed": 1.0, "energy": -0.1}
WRITTEN = rs.Table({0: {"speed": 1.5, "energy": -0.1}, 10: {"energy": -0.4}})


def recording_task(log, generations=7, effect=1):
    def train(trial):
        used = log[trial.name] = []
        for generation in range(trial.generations):
            used.append(trial.rewards)
            trial.report(trial.rewards["speed"] ** effect * generation + trial.seed % 5)

    return rs.Task(train, rewards=REWARDS, generations=generations, period=3)


def test_a_saved_controller_steers_a_plain_loop_as_it_did_a_trial_and_beyond(tmp_path):
    log = {}
    task = recording_task(log)
    controller_for(task, weights=[(0, 0, 1.0), (1, 1, -0.5)]).save(tmp_path / "c.json")
    controller = rs.Controller.load(tmp_path / "c.json")
    rs.train(task, controller, seed=0)
    steering, used = controller.start(["energy", "speed"]), []
    for generation in range(100):
        used.append(steering.rewards)
        steering.report(steering.rewards["speed"] * generation)
    assert used[:7] == log["train-0"]
    assert used[-1]["speed"] == pytest.approx(2 ** (2 * math.tanh(1)))
    with pytest.raises(ValueError, match="speed, energy, but the task has speed, tilt"):
        controller.start({"speed": 1, "tilt": 0})


@pytest.mark.heavy
def test_the_export_is_the_mean_over_validation_and_compare_tests_it(
    command, tmp_path, monkeypatch
):
    log = {}
    task = recording_task(log, effect=0)
    reacting = controller_for(task, weights=[(1, 0, 1.0)], scale=Scale(0, 20))
    monkeypatch.setattr(NeatSearch, "finalists", lambda own: [Finalist(*own.propose(reacting))])
    result = rs.evolve(task, budget=100, search="neat", out=tmp_path / "run")
    with rs.Run(tmp_path / "run") as run:
        chosen = "validation", run.conclusions[-1].candidate
        numbers = [at for at, x in run.trainings() if (x.phase, x.candidate) == chosen]
    used = [log[f"validation-{number:06d}"] for number in numbers]
    expected = [fmean(each[generation]["speed"] for each in used) for generation in range(7)]
    assert len({each[-1]["speed"] for each in used}) > 1

    rows = list(csv.DictReader(command("export", "run").stdout.splitlines()))
    assert [float(row["speed"]) for row in rows] == pytest.approx(expected)
    assert "verdict does not cover" in rows[0]["# note"]
    command("export", "run", "--out", "table.json")
    exported = json.loads((tmp_path / "table.json").read_text())
    assert [row["rewards"]["speed"] for row in exported["rows"]] == pytest.approx(expected)
    assert "verdict does not cover" in exported["note"]
    assert "never overwritten" in command("export", "run", "--out", "table.json", status=2).stderr

    assert result.table == rs.evolve(task, budget=100, search="neat").table
    rs.compare(task, load_schedule(tmp_path / "table.json"), seeds=2)
    first_pair = ([each["speed"] for each in log[f"test-00000{at}"]] for at in (0, 1))
    assert pytest.approx(expected) in first_pair


NAMES = st.sampled_from(["a", "a b", "=SUM(1)", "-x", "'q", 'c,"d";e', "generation", "報酬", "#1"])
ROWS = st.dictionaries(NAMES, st.floats(-1e99, 1e99), min_size=1)


@pytest.mark.parametrize("name", ["table.csv", "table.JSON"])
@given(rows=st.dictionaries(st.integers(0, 10**6), ROWS, min_size=1, max_size=4))
def test_a_saved_table_loads_exactly(tmp_path_factory, name, rows):
    file = tmp_path_factory.getbasetemp() / name
    rs.Table(rows, "a note, with a comma").save(file)
    assert load_schedule(file) == rs.Table(rows)


def test_a_spreadsheet_takes_no_name_for_a_formula():
    assert rs.Table({0: {"=1+1": -2}}).to_csv() == "generation,'=1+1\n0,-2.0\n"


@pytest.mark.parametrize(
    "text",
    [
        "generation,speed,energy\n0,1.5,-0.1\n10,,-0.4\n",
        "\ufeffGeneration;speed;energy;;\r\n0;1.5;-0.1;;\r\n;;;;\r\n10;;-0.4;;\r\n",
        "My schedule\n\n# by hand\nenergy\tgeneration\tspeed\n−0.4\t10.0\n-1e-1\t0\t+1.5",
        "# why,generation,speed,energy\n#1 try,0,1.5,-0.1\n,10,,-0.4\nthe end,,,\n",
        'generation, "speed" , energy\r0, 1.5, -0.1\r# later\r10, , "-0.4"\r',
        "# speed, generation, energy\ngeneration;speed;energy\n0;1,5;-0,1\n#5;1;1\n10;;-0,4",
        "generation\tspeed\tenergy\n0\t1.500\t-0.100\n10\t\t-0.400",
        'generation;speed;energy;# why\n0;1,500;-0,1;"first,"\n10;;-0,4;#REF!',
    ],
)
def test_a_table_typed_by_hand_reads_the_same(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert load_schedule(tmp_path / "t.csv") == WRITTEN


def test_the_index_that_pandas_writes_is_no_reward(tmp_path):
    path = tmp_path / "t.csv"
    WRITTEN.save(path)
    for _ in range(3):  # each round adds a column
        pandas.read_csv(path).to_csv(path)
        assert rs.Table.load(path) == WRITTEN


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "speed,energy\n1,2", 'header of "generation"'),
        ("t.csv", "generation,speed\n", "no rows"),
        ("t.csv", "generation;speed\n0;1,5\n1;1.5", "line 2 .*must be a plain number.*'1,5'"),
        ("t.csv", "generation;speed\n0;1,5\n1;2.500,5", "line 3 .*must be a plain number"),
        ("t.csv", "generation;speed\n0;1\n1.000;2", "line 3 .*1.000, .* fraction or thousands"),
        ("t.csv", "generation;speed\n0;0,5\n5;2.500", "line 3 .*fraction or thousands"),
        ("t.csv", "generation\tspeed\n0\t-1,500", "line 2 .*fraction or thousands"),
        ("t.csv", "generation,speed\n0,1\n#REF!,2", "line 3 .*#REF!, a spreadsheet's error"),
        ("t.csv", "speed;generation\n1;0\n#NV;2", "line 3 .*a spreadsheet's error"),
        ("t.csv", "generation,speed,#N/A\n0,1,2", "line 1 .*a spreadsheet's error"),
        ("t.csv", 'generation,speed\n0,1\n# try, "this\n5,2\n', "line 3 .*never closed"),
        ("t.csv", ",generation,speed\n0.5,0,1", "line 2 .*column without a name"),
        ("t.csv", "generation,speed\n0,1,5", "line 2 .*column without a name"),
        ("t.csv", "generation,speed\n0,1\n0,2", "line 3 .*generation 0 a second time"),
        ("t.csv", "generation,speed\n0.5,1", 'line 2 .*whole "generation"'),
        ("t.csv", "generation,speed\nnan,1", 'line 2 .*whole "generation"'),
        ("t.csv", "generation,speed\n0,inf", "speed must be a finite number"),
        ("t.csv", "generation,speed,speed\n0,1,2", "two columns named 'speed'"),
        ("t.json", '[{"speed": 1}]', 'row 1 .*whole "generation"'),
        ("t.json", "[3]", "row 1"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=message):
        load_schedule(tmp_path / name)
