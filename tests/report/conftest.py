"""Small runs with a verdict, made once."""

import dataclasses

import pytest

import rewardsmith as rs
from tests.report.pages import HOSTILE, learner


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
    return rs.evolve(rs.hungry_thirsty(), budget=20, workers=1, out=tmp_path_factory.mktemp("grid"))
