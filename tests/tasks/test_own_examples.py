"""The examples of a user's own learner run, and do what they say."""

import json
import re
import subprocess
import sys
from pathlib import Path

import rewardsmith as rs
from rewardsmith.tasks import find_task

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_script_repairs_its_rewards_and_takes_the_controller_home():
    said = subprocess.check_output([sys.executable, EXAMPLES / "own_learner.py"], text=True)
    assert said.startswith("better")
    hand_tuned = rs.train(find_task(f"{EXAMPLES}/own_learner.py:task"), seed=1)
    assert float(re.search(r"ends (\S+) m", said)[1]) < hand_tuned.miss()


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
