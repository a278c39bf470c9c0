"""Genetic programming finds the missing term, and the run around it works as any other does."""

import hashlib
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from typer.testing import CliRunner

import rewardsmith as rs
from rewardsmith.cli import app
from rewardsmith.runs._warm_start import read_warm_start
from rewardsmith.schedules.expression import unparse
from rewardsmith.search.programs._samples import Samples
from rewardsmith.search.programs._shortening import Shortener
from rewardsmith.search.programs._terms import sum_of, terms_of
from rewardsmith.tasks import TrialResult
from tests.report.pages import Page
from tests.schedules.test_programs import EXACT, sources
from tests.search.programs.runner import SIGNALS, runner, task, train
from tests.search.test_contract import Interrupter, found

SOURCE = f"{Path(__file__).with_name('runner.py')}:task"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return rs.evolve(task, search="programs", budget=400, out=tmp_path_factory.mktemp("run"))


def printed(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).output


def programs_of(result):
    with rs.Run(result.path) as run:
        return [each.schedule for _, each in run.candidates()]


def test_it_finds_a_short_program_of_the_signal_that_matters(original):
    assert original.verdict.outcome == "better"
    assert original.verdict.mean > 2 > 0.5 > original.verdict.baseline_mean
    assert original.program.signals == ("speed",)
    assert original.program.size <= 9
    assert (original.edits, original.constants) == ({}, task.hand_tuned)
    assert original.trainings <= 400
    assert rs.Program.load(original.path) == original.program


def test_no_two_candidates_pay_the_same_and_all_are_plain_python(tmp_path):
    signals = ["hungry", "thirsty"]
    result = rs.evolve(
        rs.hungry_thirsty(signals=signals), search="programs", budget=500, out=tmp_path
    )
    states = [dict(zip(signals, each, strict=True)) for each in np.ndindex(2, 2)]
    pays = [tuple(round(eval(str(x), {}, at), 12) for at in states) for x in programs_of(result)]
    assert len({*pays, (0, 0, 0, 0)}) == len(pays) + 1 > 100
    assert result.verdict.outcome == "better"


@pytest.mark.parametrize("workers", [1, 3])
def test_the_same_seed_gives_the_same_bytes(workers):
    tabular = rs.hungry_thirsty(generations=6)
    result = rs.evolve(tabular, search="programs", budget=300, workers=workers)
    record = b"".join(each.to_bytes() for each in result.stats) + str(result.program).encode()
    assert hashlib.sha256(record).hexdigest()[:16] == "4294a2f2f2d783fa"


@pytest.mark.parametrize(("unit", "factor"), [(1024.0, 1.0), (1.0, 2.0**-20)])
def test_programs_are_scaled_to_the_reward_and_to_the_signals(unit, factor):
    def in_other_units(trial):
        bonus = trial.bonus
        trial.bonus = lambda speed, **others: bonus(speed=speed * factor, **others)
        train(trial)

    other = runner(in_other_units, rewards={"effort": -0.1 * unit})
    assert rs.evolve(other, search="programs", budget=300).verdict.mean > 2


def test_a_potential_is_found_and_marked_as_one():
    result = rs.evolve(rs.shaping_grid(potential=True), search="programs", budget=300)
    assert result.verdict.outcome == "better"
    assert (result.program.potential, result.program.gamma) == (True, 1)
    assert "after = 0 if terminated else" in result.program.to_python()


@pytest.mark.parametrize("at", [1, 40, 330])
def test_an_interrupted_run_ends_as_if_it_had_not_been(original, tmp_path, at):
    with pytest.raises(KeyboardInterrupt):
        rs.evolve(task, search="programs", budget=400, out=tmp_path, observers=[Interrupter(at)])
    assert rs.verify(tmp_path, task=task) is None
    assert found(rs.resume(tmp_path, task=task)) == found(original)


def test_an_extension_searches_on_and_other_signals_are_refused(original, tmp_path):
    folder = shutil.copytree(original.path, tmp_path / "run")
    with pytest.raises(ValueError, match="its signals was"):
        rs.resume(folder, task=runner(signals=dict(reversed(SIGNALS.items()))), budget=700)
    longer = rs.resume(folder, task=task, budget=700)
    assert longer.stats[: len(original.stats)] == original.stats != longer.stats
    assert longer.program
    assert rs.verify(folder, task=task) is None


def test_a_learner_that_cannot_be_repeated_is_verified_without_its_code(tmp_path):
    rs.evolve(runner(deterministic=False), search="programs", budget=60, out=tmp_path)
    assert rs.verify(tmp_path) is None


@pytest.mark.parametrize("size", [{"budget": 20}, {"budget": 30}, {"preset": "smoke"}])
def test_the_smallest_runs_work(size):
    result = rs.evolve(task, search="programs", **size)
    assert result.stats
    assert result.trainings <= size.get("budget", 24)


def test_it_needs_no_reward_that_can_move():
    fixed = runner(rewards={"effort": rs.Reward(-0.1, -0.1, -0.1)})
    assert rs.evolve(fixed, search="programs", budget=100).program


def test_a_bonus_that_changes_nothing_leaves_the_baseline():
    def deaf(trial):
        trial.bonus(speed=trial.seed, noise=0, upright=1)
        for _ in range(trial.generations):
            trial.report(random.Random(trial.seed).random())

    result = rs.evolve(runner(deaf), search="programs", budget=100)
    assert (result.program, result.verdict.recommended) == (None, False)


def test_a_task_that_gives_no_signals_is_told_how():
    def silent(trial):
        for generation in range(trial.generations):
            trial.report(trial.seed + generation)

    with pytest.raises(ValueError, match=r"must add trial.bonus\(speed=\.\.\., noise"):
        rs.evolve(runner(silent), search="programs", budget=60)
    with pytest.raises(ValueError, match="this task has none"):
        rs.evolve(runner(silent, signals=None), search="programs", budget=60)


def test_a_warm_start_does_not_take_a_programs_gain_for_the_rewards(original):
    scores = [each.result.objective for each in read_warm_start(task, original.path)]
    assert scores
    assert max(scores) < 1


@given(sources([form for form in EXACT if "/" not in form and "sqrt" not in form]))
def test_a_program_is_the_sum_of_its_terms(source):
    program = rs.Program(f"{source} - 2 * a + (b - 3 - -a)")
    again = rs.Program(unparse(sum_of(terms_of(program.tree))))
    assert again(a=1.25, b=-0.75) == pytest.approx(program(a=1.25, b=-0.75))


@pytest.mark.parametrize(
    ("source", "shortened"),
    [
        ("2 * abs(fed) + 3 * (fed * fed) - 0.5 * (x > 99)", "5 * fed"),
        ("0.61 * (not fed) + 0.01 * (fed - 2)", "0.6 * (not fed) - 0.01"),
        ("1.234 * (x * x) + 4 * (0 - max(x, -7))", "1.2 * x ** 2 - 4 * x"),
    ],
)
def test_a_program_is_shortened_as_far_as_the_samples_allow(source, shortened):
    rows = [[1, 0, fed, x] for fed in (0, 1) for x in (-2, 0, 1, 5)]
    samples = Samples(["fed", "x"], [TrialResult(0, [], [], signals=rows)])
    terms = list(terms_of(rs.Program(source).tree).items())
    assert unparse(sum_of(Shortener(samples, ["fed", "x"]).terms(terms))) == shortened


@pytest.mark.heavy
def test_the_command_and_the_report_show_the_program(original, tmp_path):
    file, folder, pasted = tmp_path / "s.toml", tmp_path / "run", f"reward += {original.program}"
    file.write_text(f"task = '{SOURCE}'\nsearch = 'programs'\nbudget = 400\n")
    assert pasted in printed("evolve", file, "--out", folder)
    assert str(original.program) in printed("export", folder)
    page = Page((folder / "report.html").read_text("utf-8"))
    assert pasted in page.text
    assert "speed: forwards, in m/s" in page.text
    assert "effects" not in page.ids


def test_a_tabular_run_remembers_its_signals_and_its_potential(tmp_path):
    grid = rs.shaping_grid(signals=["distance"], potential=True, gamma=0.9, generations=2)
    rs.evolve(grid, search="programs", budget=30, out=tmp_path)
    again = rs.runs.StudyFile.load(tmp_path / "study.toml").make_task()
    assert (list(again.signals), again.gamma) == (["distance"], 0.9)
    assert rs.verify(tmp_path) is None


def test_worker_processes_change_nothing():
    one, two = (rs.evolve(task, search="programs", budget=60, workers=count) for count in (1, 2))
    assert found(one) == found(two)
