"""What a training's command gets, and the commands that are refused."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs import restore_task
from tests.commands import PYTHON

REWARDS = {"speed": 1.0, "torque": -2.5e-5}
RUN = ["train", "{seed}", "{dir}", "{rewards}"]


def task_of(run=RUN, **keywords):
    return rs.CommandTask(run, **{"rewards": REWARDS, "score": "success"} | keywords)


def arguments(task, **values):
    return task.command(values, 5, Path("/logs")).arguments


def test_every_placeholder_is_filled_and_other_braces_stay():
    run = ["x", 8, "s={seed}", "{dir}/tb", "{rewards}", '{"t":{rewards.torque}}', "{rewards_json}"]
    run += ["${seed}", "{{seed}}", "{a:1}", "{settings.rate}"]
    task = task_of(
        run, each_reward=["-w", "{name}={value}"], json_key="w.{name}", settings={"rate": 0.5}
    )
    assert arguments(task, speed=2) == [
        *["x", "8", "s=5", "/logs/tb", "-w", "speed=2.0", "-w", "torque=-0.000025"],
        *['{"t":-0.000025}', '{"w.speed": 2.0, "w.torque": -0.000025}'],
        *["${seed}", "{seed}", "{a:1}", "0.5"],
    ]


@given(st.floats(-1e100, 1e100))
def test_a_value_keeps_every_digit_in_a_form_that_any_parser_takes(value):
    task = task_of(["x", "{seed}", "{dir}", "{rewards.speed}", "{rewards_json}"])
    *_, plain, as_json = arguments(task, speed=value)
    assert float(plain) == json.loads(as_json)["speed"] == value
    assert re.fullmatch(r"-?\d+\.\d+", plain)


def test_no_shell_sees_the_arguments_and_the_line_to_paste_gives_the_same(tmp_path):
    name = "a b; $(touch x) '{seed}'"
    script = "import os, sys; print('score 1', sys.argv[3:], os.environ['NOTE'], os.getcwd())"
    task = task_of(
        [*PYTHON, "-c", script, "{seed}", "{dir}", "{rewards}", "*"],
        rewards={name: 1.0},
        env={"NOTE": "`seed` {seed}"},
        root=tmp_path,
        log="stdout",
        score=r"score (\d)",
    )
    rs.train(task, seed=5, out=tmp_path)
    (tmp_path / "by hand").mkdir()
    subprocess.run(["sh", "-c", task.job_line({}, 5, tmp_path / "by hand")], check=True)
    for folder in ("train-5", "by hand"):
        printed = (tmp_path / folder / "command.log").read_text()
        assert printed == f"score 1 {[f'--{name}=1.0', '*']} `seed` 5 {tmp_path}\n"


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"run": "python train.py"}, r'a list, such as \["python", "train.py"\]'),
        ({"run": []}, "empty"),
        ({"run": ["x", None]}, "text or numbers"),
        ({"run": ["x", "{dir}", "{rewards}"]}, "no {seed}"),
        ({"run": ["x", "{seed}", "{rewards}"]}, "no {dir}"),
        ({"run": ["x", "{seed}", "{dir}"]}, "never get speed"),
        ({"run": ["x", "{seed}", "{dir}", "{rewards.speed}"]}, "never get torque"),
        ({"run": [*RUN, "{rewards.sped}"]}, "did you mean '{rewards.speed}'"),
        ({"run": [*RUN, "{sead}"]}, "did you mean '{seed}'"),
        ({"run": [*RUN, "--all={rewards}"]}, "whole argument"),
        ({"run": [*RUN, ">", "log"]}, "no shell"),
        ({"each_reward": ["--{name}"]}, "no {value}"),
        ({"settings": {"rate": 0.1}}, "never get rate"),
        ({"log": "/tmp/progress.csv"}, "under {dir}"),
        ({"log": "../progress.csv"}, "under {dir}"),
        ({"log": "stdout"}, "one group"),
        ({"log": "stdout", "score": "("}, "not a regular expression"),
        ({"step": "epoch"}, "CSV or JSON"),
        ({"terms": "Reward"}, "needs {name}"),
        ({"terms": {"sped": "x"}}, "did you mean 'speed'"),
        ({"terms": "a{name}", "weighted_terms": "b{name}"}, "not both"),
        ({"env": {"A=B": 1}}, "env must map"),
        ({"timeout": 0}, "above 0"),
    ],
)
def test_a_command_that_cannot_work_is_refused(keywords, said):
    with pytest.raises(ValueError, match=said):
        task_of(**keywords)


def test_a_reward_that_the_command_lacks_may_not_be_set_later():
    task = task_of(["x", "{seed}", "{dir}", "{rewards.speed}"], rewards={"speed": 1, "off": 0})
    with pytest.raises(ValueError, match="never get off"):
        task.with_rewards({"off": 2})


def test_a_schedule_is_refused_before_any_training():
    with pytest.raises(ValueError, match="only use plain numbers"):
        rs.compare(task_of(), rs.Table({0: {"speed": 1}, 5: {"speed": 2}}))


@pytest.mark.parametrize(
    ("tail", "env", "expected"),
    [
        (["--fast", "{rewards}"], {}, ["--speed=0.5"]),
        (["--v", "{rewards.speed}", "--t", "{rewards.torque}"], {}, ["--v", "0.5"]),
        (["--w={rewards_json}"], {}, ['--w={"speed": 0.5, "torque": -0.000025}']),
        (["-c", "go --key SECRET v={rewards.speed} t={rewards.torque}"], {}, ["v=0.5"]),
        (["{rewards.torque}"], {"V": "{rewards.speed}", "KEY": "SECRET"}, ["V=0.5"]),
    ],
)
def test_the_arguments_of_an_edit_come_from_the_stored_task(tail, env, expected):
    stored = task_of(["x", "{seed}", "{dir}", *tail], env=env, root="/nowhere").spec()
    assert restore_task(stored).as_arguments({"speed": 0.5}) == expected
    assert rs.skyline().as_arguments({}) is None


def test_only_an_edit_of_the_program_changes_its_code(tmp_path):
    files = {
        "run.sh": "python src/train.py --out results.txt",
        "src/train.py": "import model\n@hydra.main(config_path='conf')\ndef main(): ...",
        "src/model.py": "size = 1",
        "src/conf/env/cart.yaml": "mass: 1",
        "tool/__main__.py": "from tool import part",
        "tool/part.py": "x = 1",
        "start.pt": "weights",
        "assets/robot.xml": "<robot/>",
        "results.txt": "",
        "src/unused.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    run = ["./run.sh", "-m", "tool", "--init={root}/start.pt", *RUN[1:]]
    task = task_of(run, root=tmp_path, watch=["assets"])
    before = task.code()
    assert set(before) == set(files) - {"results.txt", "src/unused.py"}
    (tmp_path / "src/model.py").write_text("size = 1  # a remark")
    assert task.code() == before
    for name in before:
        (tmp_path / name).write_text(files[name] + "\nmore = 2")
    assert all(digest != before[name] for name, digest in task.code().items())
