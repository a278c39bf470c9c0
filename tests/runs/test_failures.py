"""No training that goes wrong leaves a run stuck, and a broken learner still stops it."""

import os
import sys
import time
import weakref
from collections import Counter

import pytest

import rewardsmith as rs
from tests.synthetic import hill, luck, scoring
from tests.tasks.test_own_failures import entries


def raising(when, calls=None, **options):
    def score(trial):
        if calls is not None and not trial.generation:
            calls[trial.name] += 1
        if when(trial):
            raise FloatingPointError("the loss is NaN")
        return hill(trial)

    return scoring(score, **options)


@pytest.mark.parametrize("search", ["neat", "constants"])
@pytest.mark.heavy
def test_a_candidate_that_raises_twice_has_failed_and_keeps_its_traceback(tmp_path, search):
    calls = Counter()
    task = raising(lambda trial: trial.rewards["a"] > 2.5, calls)
    result = rs.evolve(task, budget=100, search=search, out=tmp_path)
    errors = [each.training.error for each in entries(tmp_path) if each.training.error]
    assert list(calls.values()).count(2) == len(errors) > 0
    assert 'raise FloatingPointError("the loss is NaN")' in errors[0]
    assert f"{len(errors)} of the trainings raised" in result.notes[0]
    assert result.verdict.recommended
    assert rs.verify(tmp_path, task=task) is None


def test_one_exception_changes_nothing_and_its_memory_is_free_for_the_second_try():
    class Tensor:
        pass

    held = []

    def score(trial):
        if trial.name.endswith("07") and not held:
            tensor = Tensor()
            held.append(weakref.ref(tensor))
            raise MemoryError
        assert not (held and held[0]())
        return hill(trial)

    assert rs.evolve(scoring(score), budget=40).stats == rs.evolve(scoring(hill), budget=40).stats
    assert held


def test_a_baseline_that_raises_on_some_seeds_has_failed_there():
    task = raising(lambda trial: trial.rewards["a"] == 1 and luck(trial.seed) > 0.8)
    assert 0.1 < rs.compare(task, {"a": 2}, seeds=100).baseline_failures < 0.35


def test_an_edit_that_always_raises_gets_a_verdict():
    verdict = rs.compare(raising(lambda trial: trial.rewards["a"] == 2), {"a": 2}, seeds=20)
    assert (verdict.outcome, verdict.failures) == ("usually worse", 1)


@pytest.mark.parametrize(
    ("when", "message", "most_calls"),
    [
        (lambda _: True, "never finished", 4),
        (lambda trial: trial.rewards["a"] != 1, r"\d+ of \d+ trainings raised.*narrow", 24),
        (lambda trial: int(trial.name[-6:]) >= 200, "last 10 trainings", 260),
    ],
    ids=["always", "most", "from some time on"],
)
def test_a_broken_learner_stops_the_run_and_once_mended_loses_nothing(
    tmp_path, when, message, most_calls
):
    calls = Counter()
    with pytest.raises(rs.LearnerError, match=message) as caught:
        rs.evolve(raising(when, calls), budget=400, search="neat", out=tmp_path)
    assert isinstance(caught.value.__cause__, FloatingPointError)
    assert calls.total() <= most_calls
    assert not entries(tmp_path) or entries(tmp_path)[-1].training.objective is not None
    assert rs.resume(tmp_path, task=raising(lambda _: False)).verdict.recommended


@pytest.mark.heavy
def test_a_pilot_that_times_out_can_be_given_longer(tmp_path):
    def slow(trial):
        time.sleep(0.3 * trial.name.endswith(("00", "01")))
        return trial.seed % 7

    with pytest.raises(rs.LearnerError, match=r"timeout of 0\.05 seconds"):
        rs.evolve(scoring(slow, generations=1, timeout=0.05), budget=20, out=tmp_path)
    rs.resume(tmp_path, task=scoring(slow, generations=1, timeout=60))
    assert not any(each.training.timed_out for each in entries(tmp_path))


ENDS_ITS_PROCESS = """
import os, sys, rewardsmith as rs
def train(trial):
    if trial.rewards["a"] == 3:
        os._exit(0 if trial.seed % 2 else 9)
    trial.report(min(trial.rewards["a"], 1.5) + trial.seed % 7)
    END(0)
task = rs.Task(train, rewards={"a": 1.0}, generations=1)
"""


@pytest.mark.parametrize("end", ["os._exit", "sys.exit"])
@pytest.mark.heavy
def test_a_simulator_may_end_its_process_after_its_last_report_but_not_before(
    command, tmp_path, end
):
    (tmp_path / "sim.py").write_text(ENDS_ITS_PROCESS.replace("END", end))
    assert "+0.5 (" in command("compare", "a=2", "--seeds", 2, "--task", "sim.py:task").stdout
    failed = command("compare", "a=3", "--seeds", 2, "--task", "sim.py:task").stdout
    assert "100% against 0%" in failed


def test_a_learner_may_change_its_working_folder(tmp_path, monkeypatch):
    def score(trial):
        assert trial.generation or os.path.samefile(".", tmp_path)  # noqa: PTH121
        os.chdir(trial.dir)
        return hill(trial)

    monkeypatch.chdir(tmp_path)
    assert not rs.evolve(scoring(score), budget=20, out="run").notes
    assert (tmp_path / "run/controller.json").exists()


@pytest.mark.parametrize("search", ["neat", "constants"])
@pytest.mark.parametrize("stand_in", [-sys.float_info.max, 1e308])
def test_the_largest_floats_count_as_failures(search, stand_in):
    task = scoring(lambda trial: stand_in if trial.rewards["a"] > 2.5 else hill(trial))
    result = rs.evolve(task, budget=100, search=search)
    assert result.verdict.recommended
    assert result.constants["a"] <= 2.5
