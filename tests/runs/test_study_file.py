"""Study files: what they set, what they refuse, and that a run's own repeats it."""

import runpy
import tomllib
from dataclasses import replace

import pytest

import rewardsmith as rs
from rewardsmith.envs import BUILT_IN, find_task
from rewardsmith.runs import StudyFile

TASK_FILE = """
import rewardsmith as rs

def train(trial):
    for _ in range(trial.generations):
        trial.report(min(trial.rewards["a"], 2) + trial.seed % 5)

task = rs.Task(train, rewards={"a": 1, "b": 2}, generations=3)
"""


def loaded(folder, text):
    (folder / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return StudyFile.load(folder / "study.toml")


def stored(folder):
    with rs.Run(folder) as run:
        return [list(run.bodies(table)) for table in ("settings", "stages", "stats", "conclusions")]


def remade(folder, task):
    study = loaded(folder, StudyFile.of(task).to_bytes())
    return find_task(study.task, **study.options).with_rewards(study.rewards)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_task_is_saved_in_full(tmp_path, name):
    if "neat-python" in name:
        pytest.importorskip("neat")
    task = find_task(name, generations=11, period=3)
    task = task.with_rewards({next(iter(task.rewards)): rs.Reward(2, 1, 8, log=True)})
    assert remade(tmp_path, task).spec() == task.spec()


def test_levels_are_found_beside_the_file_and_saved_whole(tmp_path):
    (tmp_path / "mine.txt").write_text(".......\n.S...G.\n#######\n")
    study = loaded(tmp_path, 'level = ["mine.txt", "district02", "generated:2"]')
    task = find_task(study.task, **study.options)
    (tmp_path / "mine.txt").unlink()
    assert [level.name for level in task.levels.levels] == ["mine", "district02"]
    assert remade(tmp_path, task).spec() == task.spec()


def test_a_table_needs_only_what_differs_from_the_tasks_default(tmp_path):
    neat = loaded(tmp_path, "[neat]\nelitism = 3\nweight.max_value = 9").options["neat"]
    usual = rs.skyline().neat
    assert neat == replace(usual, elitism=3, weight=replace(usual.weight, max_value=9))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    study = loaded(tmp_path, b'\xef\xbb\xbfseed = 0\r\nskill = "novice"\r\n')
    assert study == StudyFile(seed=0, options={"skill": "novice"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("budgit = 40", "unknown key 'budgit'; did you mean 'budget'"),
        ("Skill = 'novice'", "unknown key 'Skill'; did you mean 'skill'"),
        ("[reward]\na = 1", "did you mean 'rewards'"),
        ("neat.weight.max_valu = 1", "did you mean 'neat.weight.max_value'"),
        ("rewards.a = {value = 1, lo = 0}", "rewards.a: .*unknown field `lo`"),
        ("rewards.a = {low = 0, high = 1}", "rewards.a: .*missing required field `value`"),
        ("rewards.a = {value = 2, low = 0, high = 1}", "rewards.a: .*from 0 to 1"),
        ("rewards.a = 'big'", "rewards.a must be a number or a table, not 'big'"),
        ("seed = '7'", "seed must be a whole number, not '7'"),
        ("workers = true", "workers must be a whole number"),
        ("task = 3", "task must be text"),
        ("task = 'skylin'", "did you mean 'skyline'"),
        ("task = 'hungry-thirsty'\nskill = 'novice'", "unknown key 'skill'"),
        ("[rewards]\nbudget = 40", "budget .* above the first"),
        ("seed: 7", "line 1"),
        ("out = 'café'".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(ValueError, match=rf"study\.toml.*{message}"):
        loaded(tmp_path, text)


@pytest.mark.heavy
def test_options_override_the_file_and_the_runs_own_file_repeats_it(command, tmp_path):
    (tmp_path / "exp").mkdir()
    (tmp_path / "exp/mine.py").write_text(TASK_FILE)
    (tmp_path / "exp/s.toml").write_text(
        'task = "mine.py:task"\nseed = 3\npreset = "smoke"\nout = "first"\nrewards = {a = 5, b = 6}'
    )
    command("evolve", "exp/s.toml", "--seed", 7, "--budget", 20, "--reward", "b=9")
    first = tmp_path / "exp/first"
    rs.resume(first, budget=45)
    saved = tomllib.loads((first / "study.toml").read_text())
    assert (saved["seed"], saved["budget"], saved["extensions"]) == (7, 20, [{"budget": 45}])
    assert saved["rewards"] == {"a": {"value": 5}, "b": {"value": 9}}
    command("evolve", first / "study.toml", "--out", "second")
    assert stored(first) == stored(tmp_path / "second")


def test_a_run_made_in_python_asks_where_its_task_is(command, tmp_path):
    (tmp_path / "mine.py").write_text(TASK_FILE)
    task = runpy.run_path(tmp_path / "mine.py")["task"].with_rewards({"b": 4})
    rs.evolve(task, budget=20, out=tmp_path / "run")
    assert "FILE.py" in command("evolve", "run/study.toml", status=2).stderr
    assert rs.verify(tmp_path / "run", task=f"{tmp_path}/mine.py:task") is None


def test_a_users_own_file_is_never_replaced(tmp_path):
    loaded(tmp_path, "seed = 1")
    with pytest.raises(ValueError, match=r"holds a study\.toml"):
        rs.evolve(rs.skyline(), preset="smoke", out=tmp_path)
    assert (tmp_path / "study.toml").read_text() == "seed = 1"
