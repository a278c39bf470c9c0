"""The RL Zoo and Hydra, unchanged. TRAINER_PYTHON names the Python that has them, if another."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

import rewardsmith as rs

pytestmark = pytest.mark.heavy

PYTHON = os.environ.get("TRAINER_PYTHON", sys.executable)


def trainings(folder):
    """Yield each training's folder, rewards and result."""
    with rs.Run(folder) as run:
        for number, entry in run.trainings():
            rewards = dict(
                zip(run.settings.task.rewards, entry.training.rewards[0][1], strict=True)
            )
            yield folder / "trials" / f"{entry.phase}-{number:06d}", rewards, entry.training


def test_the_rl_zoo_gets_each_digit_and_its_evaluations_are_the_scores(tmp_path):
    zoo = "-m rl_zoo3.train --algo ppo --env Hopper-v4 -n 256 --eval-freq 128 --eval-episodes 1"
    zoo += " --hyperparams n_steps:128 n_epochs:1 --num-threads 1 --seed {seed} -f {dir} -tb {dir}"
    zoo += " --env-kwargs {rewards} --eval-env-kwargs healthy_reward:0 ctrl_cost_weight:0"
    task = rs.CommandTask(
        [PYTHON, *zoo.split()],
        rewards={"healthy_reward": 1.0, "ctrl_cost_weight": 1e-3},
        each_reward=["{name}:{value}"],
        score="eval/mean_reward",
        metrics={"shaped": "rollout/ep_rew_mean"},
        generations=2,
        root=tmp_path,
    )
    result = rs.evolve(task, budget=20, workers=2, out=tmp_path / "run")
    assert result.verdict.failures == result.verdict.baseline_failures == 0
    tried = set()
    for folder, rewards, training in trainings(tmp_path / "run"):
        assert f"\nenv_kwargs={rewards}" in (folder / "command.log").read_text()
        with np.load(next(folder.rglob("evaluations.npz"))) as saved:
            assert training.scores == pytest.approx(saved["results"].mean(axis=1), rel=1e-6)
        tried.add(tuple(rewards.values()))
    assert len(tried) > 2


def test_a_hydra_script_is_tuned_from_its_weighted_terms(tmp_path):
    task = rs.CommandTask(
        [PYTHON, "train.py", "seed={seed}", "hydra.run.dir={dir}", "{rewards}"],
        rewards={"speed": 1.0, "torques": -2e-5},
        each_reward=["env.rewards.{name}.weight={value}"],
        score="Metrics/metres",
        weighted_terms="Episode_Reward/{name}",
        generations=60,
        root=Path(__file__).with_name("hydra"),
    )
    assert set(task.code()) >= {"train.py", "conf/train.yaml", "conf/env/cart.yaml"}
    result = rs.evolve(task, budget=30, workers=2, out=tmp_path / "run")
    assert result.verdict.outcome == "usually better"
    for _, _, training in trainings(tmp_path / "run"):
        _, (speed, torques) = training.terms[-1]
        assert torques == pytest.approx(20_000 * speed**2, rel=1e-5)
        assert training.scores[-1] == pytest.approx(100 * speed / (0.2 + speed**2), rel=1e-5)
