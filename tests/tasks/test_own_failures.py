"""What happens when a user's learner diverges, raises, or ignores its seed."""

import json
import math
import random
import sqlite3
import sys
from contextlib import closing, suppress
from itertools import count

import pytest

import rewardsmith as rs
from rewardsmith.envs import find_task
from rewardsmith.runs._database import checksum

REWARDS = {"a": 1.0, "b": -2.0}


def task_of(train, **options):
    return rs.Task(train, rewards=REWARDS, generations=4, period=2, **options)


def scoring(score, **options):
    def train(trial):
        for _ in range(trial.generations):
            trial.report(score(trial))

    return task_of(train, **options)


def entries(folder):
    with rs.Run(folder) as run:
        return [entry for _, entry in run.trainings()]


def forge(folder, number, change):
    """Alter a stored training, and give it a checksum that fits."""
    with closing(sqlite3.connect(folder / "run.sqlite")) as database, database:
        (body,) = database.execute(f"SELECT body FROM trainings WHERE number = {number}").fetchone()
        entry = json.loads(body)
        change(entry["training"])
        body = json.dumps(entry)
        database.execute(
            "REPLACE INTO trainings VALUES (?, ?, ?)", (number, body, checksum(number, body))
        )


@pytest.mark.parametrize("ending", [1.0, math.nan, ZeroDivisionError(), KeyboardInterrupt()])
def test_close_is_called_however_a_training_ends(ending):
    events = []

    class Learner:
        def __init__(self, seed):
            events.append("open")

        def set_rewards(self, rewards):
            pass

        def step(self):
            if isinstance(ending, BaseException):
                raise ending
            return rs.Progress(ending)

        def close(self):
            events.append("close")

    with suppress(rs.LearnerError, KeyboardInterrupt):
        rs.compare(task_of(Learner), {}, seeds=2)
    assert events == ["open", "close"] * {float: 4, ZeroDivisionError: 8}.get(type(ending), 1)


def test_a_diverged_training_is_stopped_at_once_and_unwinds():
    reached = []

    def train(trial):
        try:
            for score in (1.0, math.inf, 3.0, 4.0):
                with suppress(Exception):
                    trial.report(score)
        finally:
            reached.append(trial.generation)

    assert rs.compare(task_of(train), {}, seeds=2).failures == 1
    assert reached == [2] * 4


@pytest.mark.parametrize(("direction", "worst"), [("max", 1), ("min", 3)])
def test_failures_on_either_side_take_the_worst_finite_score(direction, worst):
    scores = {3: iter([3, math.nan, 3, 3]), 1: iter([-math.inf, math.nan, 1, 1])}
    task = rs.Task(
        lambda trial: trial.report(next(scores[trial.rewards["a"]])),
        rewards=REWARDS,
        generations=1,
        direction=direction,
    )
    verdict = rs.compare(task, {"a": 3}, seeds=4)
    assert (verdict.failures, verdict.baseline_failures) == (0.25, 0.5)
    assert (verdict.mean, verdict.baseline_mean) == ((9 + worst) / 4, (2 + 2 * worst) / 4)


def test_a_search_steers_clear_of_rewards_that_diverge():
    task = scoring(lambda trial: math.nan if trial.rewards["a"] > 1.5 else trial.rewards["a"])
    result = rs.evolve(task, budget=300)
    assert result.verdict.failures == 0
    assert 1 < result.constants["a"] <= 1.5


NOISY_FILE = """
import os, subprocess
import rewardsmith as rs
print("importing")

def train(trial):
    print("from Python")
    subprocess.run(["echo", "from a child"])
    trial.report(float(os.environ["SCORE"]))

task = rs.Task(train, rewards={"a": 1}, generations=1)
"""


@pytest.mark.parametrize("arguments", [["train"], ["evolve", "--workers", 2]])
def test_the_command_shows_the_traceback_of_a_users_value_error(command, tmp_path, arguments):
    (tmp_path / "mine.py").write_text(NOISY_FILE)
    said = command(*arguments, "--task", "mine.py:task", env={"SCORE": "x"}, status=4).stderr
    assert 'mine.py", line 9, in train' in said
    assert "generation 0, rewards {'a': 1.0}" in said
    assert ("rewardsmith resume" in said) == ("evolve" in arguments)


def test_what_a_learner_prints_stays_out_of_the_result(command, tmp_path):
    (tmp_path / "mine.py").write_text(NOISY_FILE)
    done = command("evolve", "--task", "mine.py:task", "--budget", 20, "--json", env={"SCORE": "1"})
    assert json.loads(done.stdout)["trainings"] == done.stderr.count("from a child")


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("int('x')", rs.LearnerError, "ValueError.*mine.py was loaded"),
        ("def (", rs.LearnerError, "SyntaxError"),
        ("task = rs.Task(print, rewards={}, generations=1)", ValueError, "number of rewards"),
        ("tasks = rs.skyline()", ValueError, "did you mean 'tasks'"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, text, error, message):
    (tmp_path / "mine.py").write_text(f"import rewardsmith as rs\n{text}")
    with pytest.raises(error, match=message):
        find_task(f"{tmp_path}/mine.py:task")


def test_a_file_named_like_a_loaded_module_replaces_nothing_and_still_travels(tmp_path):
    (tmp_path / "random.py").write_text(
        "import rewardsmith as rs\n"
        "def train(trial): trial.report(trial.rewards['a'])\n"
        "task = rs.Task(train, rewards={'a': 1}, generations=1, timeout=60)\n"
    )
    assert rs.compare(find_task(f"{tmp_path}/random.py:task"), {"a": 3}, seeds=2).margin == 2
    assert sys.modules["random"] is random


@pytest.mark.parametrize(
    "option", [{"timeout": 0}, {"timeout": "1h"}, {"isolate": "no"}, {"deterministic": None}]
)
def test_bad_options_are_refused(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        task_of(print, **option)


def test_a_learner_that_follows_its_seed_is_not_accused_for_its_metrics(tmp_path):
    clock = count()

    def train(trial):
        for _ in range(trial.generations):
            trial.report(trial.seed % 7, metrics={"seconds": next(clock)})

    assert not rs.evolve(task_of(train), budget=30, out=tmp_path).ignored_seed
    assert rs.verify(tmp_path, task=task_of(train)) is None


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_learner_that_ignores_its_seed_is_found_within_the_budget(tmp_path, is_stored):
    calls = count()
    result = rs.evolve(
        scoring(lambda _: next(calls)), budget=20, out=tmp_path if is_stored else None
    )
    assert any("does not follow its seed" in note for note in result.notes)
    assert next(calls) == 4 * result.trainings <= 4 * 20


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.heavy
def test_a_run_that_cannot_repeat_is_verified_from_its_scores_alone(tmp_path, declared):
    noise = random.Random(1)
    task = scoring(lambda _: noise.random(), deterministic=not declared)
    rs.evolve(task, budget=40, out=tmp_path)
    result = rs.resume(tmp_path, task=task, budget=80)
    pilots = [
        each.seed for each in entries(tmp_path) if (each.phase, each.candidate) == ("pilot", 0)
    ]
    assert (len(set(pilots)) == len(pilots)) == declared
    assert result.ignored_seed != declared
    before = noise.getstate()
    assert rs.verify(tmp_path) is rs.verify(tmp_path, task=task) is None
    assert noise.getstate() == before

    last_test = max(at for at, each in enumerate(entries(tmp_path)) if each.phase == "test")
    forge(tmp_path, last_test, lambda training: training.update(scores=[5.0] * 4))
    assert f"training {last_test} differs at /training/objective" in rs.verify(tmp_path)
    forge(tmp_path, last_test, lambda training: training.update(objective=5.0))
    assert "conclusion of stage 1 differs at /verdict" in rs.verify(tmp_path)


def test_verify_takes_a_time_out_as_stored(tmp_path):
    rs.evolve(scoring(lambda trial: trial.seed % 7), budget=60, out=tmp_path)
    control = len(entries(tmp_path)) - 1
    forge(tmp_path, control, lambda training: training.update(timed_out=True))
    trained = set()
    task = scoring(lambda trial: trained.add(trial.name) or trial.seed % 7)
    assert rs.verify(tmp_path, task=task) is None
    assert len(trained) == control
