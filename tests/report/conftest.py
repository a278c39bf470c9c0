"""Small runs with a verdict, made once."""

import dataclasses

import pytest

import rewardsmith as rs
from tests.report.pages import HOSTILE, learner
from tests.synthetic import luck


@pytest.fixture(scope="session")
def skyline_run(tmp_path_factory):
    level = dataclasses.replace(rs.Level.built_in("district01"), name=HOSTILE)
    task = rs.skyline(level, "skilled", population=20, horizon=8, period=2)
    return rs.evolve(task, budget=200, workers=1, out=tmp_path_factory.mktemp("skyline"))


@pytest.fixture(scope="session")
def user_run(tmp_path_factory):
    rewards = {HOSTILE: 1.0, r"$\broken{ & ペナルティ": -0.5, "idle": 0}
    task = rs.Task(learner, rewards=rewards, generations=6, period=2, direction="min")
    return rs.evolve(task, budget=200, workers=1, out=tmp_path_factory.mktemp("user"))


@pytest.fixture(scope="session")
def grid_run(tmp_path_factory):
    """A test of a table."""
    task, folder = rs.hungry_thirsty(), tmp_path_factory.mktemp("grid")
    table = rs.Table(
        {0: {"hungry_thirsty": -0.05, "hungry": -0.01}, task.period: {"hungry": -0.02}}
    )
    rs.compare(task, table, seeds=6, workers=1, out=folder)
    return rs.Report(folder).result


@pytest.fixture(scope="session")
def wide_run(tmp_path_factory):
    """Forty rewards with long names and terms, and a guard."""

    def train(trial):
        terms = {name: luck(name, trial.seed) for name in trial.rewards}
        trial.report(trial.reward_values[0] + luck(terms) / 9, terms=terms, metrics={HOSTILE: 1})

    rewards = {f"penalty_for_the_torque_of_joint_{at}": 10 ** -(at % 7) for at in range(40)}
    task = rs.Task(
        train, rewards=rewards, generations=1, guards={HOSTILE: "min"}, check_score=False
    )
    return rs.evolve(task, budget=40, out=tmp_path_factory.mktemp("wide"))
