"""Ask and tell."""

import json
import math
import multiprocessing
import os
import pickle
import random
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import rewardsmith as rs
from tests.commands import LEARNS, command_task, objection, write_study
from tests.elsewhere import records

REWARDS = {"a": 1.0, "b": 1.0}


def trained(rewards, seed):
    """Return the scores and the terms of a learner that diverges on some seeds."""
    rng = random.Random(seed)
    scores = [rng.gauss(0, 0.1) - abs(rewards["a"] / rewards["b"] - 3) for _ in range(4)]
    scores[1] = math.inf if seed % 11 == 0 else None
    return scores, {"a": [rng.random() for _ in scores]}


def learner(trial):
    scores, terms = trained(trial.rewards, trial.seed)
    for score, term in zip(scores, terms["a"], strict=True):
        trial.report(score, terms={"a": term}, metrics={"watts": 2 * term})


def tell(study, job):
    scores, terms = trained(job.rewards, job.seed)
    study.tell(job.name, scores, terms=terms, metrics=[{"watts": 2 * x} for x in terms["a"]])


def new_study(folder, **keywords):
    return rs.Study(folder, REWARDS, **{"budget": 24, "seed": 3, "generations": 4} | keywords)


def work_on(folder):
    study, n_told = new_study(folder), 0
    while not study.is_finished:
        if job := study.ask():
            tell(study, job)
            n_told += 1
        time.sleep(0.01)
    return n_told


@pytest.fixture(scope="module")
def evolved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evolved")
    task = rs.Task(learner, rewards=REWARDS, generations=4, period=1, deterministic=False)
    task.follows_schedules = False
    return rs.evolve(task, budget=24, seed=3, out=folder)


def test_the_same_scores_in_any_order_give_the_result_of_evolve(tmp_path, evolved):
    chance, study = random.Random(1), new_study(tmp_path)
    while jobs := list(iter(study.ask, None)):
        assert study.pending == jobs
        chance.shuffle(jobs)
        for job in jobs:
            tell(chance.choice([study, rs.Study(tmp_path), pickle.loads(pickle.dumps(study))]), job)
    assert study.result().verdict == evolved.verdict
    assert records(tmp_path) == records(evolved.path)
    assert rs.verify(tmp_path) is None
    assert "Margin" in rs.Report(tmp_path).write().read_text()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="it forks")
def test_processes_share_a_study_from_its_start(tmp_path, evolved):
    with ProcessPoolExecutor(3, multiprocessing.get_context("fork")) as pool:
        assert sum(pool.map(work_on, [tmp_path] * 3)) == evolved.trainings
    assert records(tmp_path) == records(evolved.path)


def test_a_lost_job_goes_out_again_and_only_its_first_result_counts(tmp_path):
    study = new_study(tmp_path)
    first, *_ = iter(study.ask, None)
    with pytest.raises(ValueError, match=f"it waits for {first.name} "):
        study.result()
    assert study.ask(lost_after=3600) is None
    assert study.ask(lost_after=0) == study.ask(again=first.name) == first
    study.tell(first, 1.5)
    for repeat in (lambda: study.tell(first.name, 2), lambda: study.ask(again=first.name)):
        with pytest.raises(ValueError, match="already been told"):
            repeat()
    with rs.Run(tmp_path) as run:
        assert [x.training.objective for _, x in run.trainings()] == [1.5]


@pytest.mark.parametrize("name", ["pilot-000001", "test-000000", "../x", "", None])
def test_an_unknown_job_is_refused_with_those_that_are_pending(tmp_path, name):
    study = new_study(tmp_path)
    job = study.ask()
    with pytest.raises(ValueError, match=f"has been handed out. These are pending: {job.name}"):
        study.tell(name, 1)


def test_a_failure_is_tried_twice_and_the_baselines_is_never_stored_first(tmp_path):
    study = new_study(tmp_path)
    first, second, *_ = iter(study.ask, None)
    study.tell(first, failed=True)
    with pytest.raises(ValueError, match="already been told as failed"):
        study.tell(first, failed=True)
    assert study.ask() == first
    with pytest.raises(rs.LearnerError, match="never finished"):
        study.tell(first, failed=True)
    assert study.ask() == first
    tell(study, first)
    study.tell(second, failed=True)
    assert study.ask() == second
    study.tell(second, failed=True)
    assert study.ask() != second
    with rs.Run(tmp_path) as run:
        assert [bool(x.training.error) for _, x in run.trainings()] == [False, True]


@pytest.mark.parametrize(
    ("told", "scores"),
    [
        (np.float32(2), [None, None, None, 2]),
        ([1, 3], [None, 1, None, 3]),
        (np.arange(8), [0.5, 2.5, 4.5, 6.5]),
        ((x for x in [1, None, None, None]), [1, None, None, None]),
    ],
)
def test_scores_of_any_length_are_spread_over_the_generations(tmp_path, told, scores):
    study = new_study(tmp_path)
    study.tell(study.ask(), told)
    with rs.Run(tmp_path) as run:
        assert next(run.trainings())[1].training.scores == scores


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({}, "tell the scores"),
        ({"scores": []}, "no number"),
        ({"scores": "12"}, "list of numbers"),
        ({"scores": [[1, 2]]}, "list of numbers"),
        ({"scores": 1, "failed": True}, "not both"),
        ({"scores": 1, "terms": {"aa": 1}}, "did you mean 'a'"),
        ({"scores": 1, "metrics": [1]}, "must map names"),
    ],
)
def test_a_wrong_tell_stores_nothing(tmp_path, keywords, said):
    study = new_study(tmp_path)
    job = study.ask()
    with pytest.raises(ValueError, match=said):
        study.tell(job.name, **keywords)
    assert study.pending == [job]


def test_reopening_refuses_other_settings(tmp_path):
    with pytest.raises(ValueError, match="give its rewards"):
        rs.Study(tmp_path)
    new_study(tmp_path)
    for keywords in ({"seed": 4}, {"budget": 50}, {"direction": "min"}, {"budgit": 24}):
        with pytest.raises(ValueError, match=next(iter(keywords))):
            new_study(tmp_path, **keywords)
    with pytest.raises(ValueError, match="its rewards was"):
        rs.Study(tmp_path, {"a": 2.0, "b": 1.0})
    with pytest.raises(ValueError, match="with ask"):
        rs.resume(tmp_path)


@pytest.mark.heavy
def test_an_extension_reaches_a_study_that_was_already_open(tmp_path):
    study = new_study(tmp_path)
    work_on(tmp_path)
    assert study.ask() is None
    rs.Study(tmp_path).extend(70)
    while job := study.ask():
        tell(study, job)
    assert 24 < new_study(tmp_path).result().trainings <= 70


def finish(study, scores):
    while job := study.ask():
        study.tell(job, scores(job.rewards, job.seed))
    return study.result()


def test_a_pinned_seed_is_named_and_recommends_nothing(tmp_path):
    def pinned(rewards, seed):
        return [x - abs(rewards["a"] / rewards["b"] - 3) for x in (0.11, 0.33, 0.22, 0.44)]

    assert "same scores on different" in objection(lambda: finish(new_study(tmp_path), pinned))


def test_a_shaped_score_is_refused_each_time(tmp_path):
    def shaped(rewards, seed):
        return rewards["a"] * np.random.default_rng(seed).normal(9, 1, 4)

    study = new_study(tmp_path)
    for _ in range(2):
        with pytest.raises(ValueError, match="shaped return"):
            finish(study, shaped)


def test_a_commands_jobs_are_read_from_their_logs_until_its_script_is_edited(tmp_path):
    task = command_task(tmp_path, LEARNS, "sys.exit('CRASH' in os.environ)")
    study = rs.Study(tmp_path / "run", task=task, budget=20)
    job = study.ask()
    subprocess.run(["sh", "-c", job.command], env={"CRASH": "1", "PATH": os.defpath})
    with pytest.raises(ValueError, match="has failed, or has not ended"):
        study.tell(job)
    study.ask(again=job.name)
    with pytest.raises(ValueError, match=r"no command\.log"):
        study.tell(job)
    subprocess.run(["sh", "-c", job.command], check=True)
    study.tell(job)
    command_task(tmp_path, LEARNS, "edited = True")
    with pytest.raises(ValueError, match=r"train\.py has changed"):
        study.ask()
    assert study.ask(accept_edit=True).name.endswith("01")


@pytest.mark.heavy
def test_from_a_shell(tmp_path, command):
    (tmp_path / "robot.toml").write_text('budget = 20\ndirection = "min"\n[rewards]\na = 1\nb = 1')
    job = json.loads(command("ask", "run", "robot.toml", "--json").stdout)
    assert job["rewards"] == REWARDS
    told = "tell", "run", job["name"], "--scores", "-", "--term", "a=-1,-2", "--metric", "watts=3"
    command(*told, input="-2\n-1\n")
    assert "already been told" in command(*told, input="1", status=2).stderr
    study = rs.Study(tmp_path / "run")
    jobs = list(iter(study.ask, None))
    waiting = json.loads(command("ask", "run", "--json", status=1).stdout)
    assert waiting == {"name": None, "finished": False, "pending": [x.name for x in jobs]}
    for each in jobs:
        tell(study, each)
    while each := study.ask():
        tell(study, each)
    assert "Verdict" in command("ask", "run", "robot.toml", status=1).stdout
    with rs.Run(tmp_path / "run") as run:
        first = next(run.trainings())[1].training
    assert (first.scores[-1], first.terms[-1][1]) == (-1, [-2, None])
    assert first.metrics == [(19, {"watts": 3})]
    printed = command("ask", "other", write_study(tmp_path, LEARNS)).stdout
    fields = dict(line.split(maxsplit=1) for line in printed.splitlines())
    subprocess.run(["sh", "-c", fields["command"]], check=True)
    command("tell", "other", fields["name"])
    assert not rs.Study(tmp_path / "other").pending


def test_a_width_guards_and_a_warm_start_work_as_they_do_in_evolve(tmp_path):
    guarded = {"generations": 4, "guards": {"watts": "min"}}
    task = rs.Task(learner, rewards=REWARDS, period=1, deterministic=False, **guarded)
    task.follows_schedules = False
    rs.evolve(task, budget=20, out=tmp_path / "first")
    keywords = {"budget": 24, "width": 3, "warm_start": tmp_path / "first"}
    rs.evolve(task, out=tmp_path / "evolved", **keywords)
    study = rs.Study(tmp_path / "told", REWARDS, **guarded, **keywords)
    with pytest.raises(ValueError, match="the guard watts needs a metric"):
        study.tell(job := study.ask(), 1)
    tell(rs.Study(tmp_path / "told", REWARDS, search="auto", **guarded, **keywords), job)
    while job := study.ask():
        tell(study, job)
    assert records(tmp_path / "told") == records(tmp_path / "evolved")
