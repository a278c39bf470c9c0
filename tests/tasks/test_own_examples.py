"""The examples of a user's own learner run, and do what they say."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.envs import find_task

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_script_repairs_its_rewards_and_takes_the_controller_home():
    said = subprocess.check_output([sys.executable, EXAMPLES / "own_learner.py"], text=True)
    assert said.startswith("better")
    hand_tuned = rs.train(find_task(f"{EXAMPLES}/own_learner.py:task"), seed=1)
    assert float(re.search(r"ends (\S+) m", said)[1]) < hand_tuned.miss()


@pytest.mark.heavy
def test_the_study_finds_its_task_from_any_folder(command, tmp_path):
    said = command("evolve", EXAMPLES / "study.toml", "--budget", 20, "--out", "run", "--json")
    assert json.loads(said.stdout)["trainings"] <= 20
    with rs.Run(tmp_path / "run") as run:
        rewards = run.settings.task.rewards
    assert (rewards["speed"], rewards["effort"]) == (rs.Reward(-0.25), rs.Reward(-1.5, -3, 0))


def test_the_trainer_in_another_interpreter_hears_the_rewards():
    task = find_task(f"{EXAMPLES}/json_lines/bridge.py:task")
    verdict = rs.compare(task, {"energy": -0.25}, seeds=3)
    assert (verdict.won, verdict.failures) == (1, 0)
    assert rs.train(task).trainer.returncode is not None


@pytest.fixture(scope="module")
def mountain_car():
    return runpy.run_path(str(EXAMPLES / "mountain_car.py"))


def test_the_mountain_car_is_gymnasiums(mountain_car):
    env = gymnasium.make("MountainCar-v0").unwrapped
    env.reset(seed=1)
    env.state = state = (0.3, 0.0)  # high enough to run into the left wall
    is_over, leftmost = False, 0
    while not is_over:
        action = 2 * int(state[1] > 0)
        is_over = env.step(action)[2]
        state = mountain_car["move"](*state, action)
        assert state == pytest.approx(tuple(env.state))
        assert is_over == (state[0] >= mountain_car["GOAL"])
        leftmost = min(leftmost, state[0])
    assert leftmost == mountain_car["LEFT"]


def test_the_mountain_cars_learner_learns_and_its_copy_goes_its_own_way(mountain_car):
    original = rs.train(mountain_car["task"], seed=1)
    weights = original.weights.copy()
    first, second, third = (original.copy(seed).step().score for seed in (2, 2, 3))
    assert first == second != third < 200  # an untrained car takes over 1,000 steps
    assert np.array_equal(original.weights, weights)


@pytest.mark.parametrize("search", ["neat", "constants", "pbt"])
def test_the_mountain_cars_shaping_and_settings_are_searched_together(mountain_car, search):
    task = mountain_car["task"]
    result = rs.evolve(task, budget=100, search=search)
    assert list(result.constants) == ["height", "speed", "alpha", "gamma", "temperature"]
    assert result.constants != task.hand_tuned
    assert all(0 < row["gamma"] < 1 for row in result.table.rows.values())
