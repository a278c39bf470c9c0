"""What test trainings keep, and the replay that is drawn from it."""

import base64
import json
import os
import re
from typing import ClassVar

import numpy as np
import pytest
from PIL import Image, ImageSequence

import rewardsmith as rs
from rewardsmith.tasks.gym import Policy
from tests.tasks.gym.rover import LENGTH, Rover, rover_task

LAZY = {"fuel": -9.0}


class Drawn(Rover):
    """Its picture is as bright as it has gone far."""

    metadata: ClassVar = {"render_modes": ["rgb_array"], "render_fps": 4}

    def render(self):
        assert self.render_mode == "rgb_array"
        return np.full((6, 8, 3), 15 * self.position, np.uint8)


class Crashing(Drawn):
    def render(self):
        os._exit(3)


def brightness(run):
    """Return each side's at the end of the replay."""
    (file,) = run.glob("trials/*.webp")
    with Image.open(file) as replay:
        *_, last = (np.array(each.convert("L")) for each in ImageSequence.Iterator(replay))
    return [last[100, 100], last[100, -100]]


def test_a_test_training_keeps_a_policy_that_scores_as_it_did_and_a_search_keeps_none(tmp_path):
    task = rover_task(rewards={"distance": 2.0, "fuel": -1.5}, replace=True)
    result = rs.evolve(task, budget=20, out=tmp_path)
    assert {each.name[:5] for each in (tmp_path / "trials").iterdir()} == {"test-"}
    env = Rover()
    policy = Policy(
        rs.Genome.load(result.best_dir / "policy.json"), env.observation_space, env.action_space
    )
    observation, _ = env.reset()
    for _ in range(LENGTH):
        observation, *_ = env.step(policy(observation))
    assert env.position == max(result.sides.controller, key=lambda x: x.objective).scores[-1]
    assert result.sides == rs.evolve(task, budget=20).sides


def test_the_report_shows_the_answer_beside_the_baseline_and_runs_nothing(tmp_path):
    verdict = rs.compare(rover_task(Drawn), LAZY, seeds=2, out=tmp_path)
    assert brightness(tmp_path) == pytest.approx([0, 15 * 2 * LENGTH], abs=4)
    assert (verdict.mean, verdict.baseline_mean) == (0, 2 * LENGTH)
    n_opened = len(Rover.opened)
    source = rs.Report(tmp_path).write().read_text("utf-8")
    (file,) = tmp_path.glob("trials/*.webp")
    assert base64.b64decode(re.search('image/webp;base64,(.*?)"', source)[1]) == file.read_bytes()
    assert len(Rover.opened) == n_opened

    file.symlink_to(file.rename(tmp_path / "private"))
    assert "image/webp" not in rs.Report(tmp_path).write().read_text("utf-8")


def test_a_renderer_that_crashes_costs_only_the_replay(tmp_path, caplog):
    assert rs.compare(rover_task(Crashing), LAZY, seeds=2, out=tmp_path).seeds == 2
    assert "no replay: its process was lost" in caplog.text
    assert len(list(tmp_path.glob("trials/*/policy.json"))) == 4


def test_an_episode_that_comes_out_otherwise_is_not_drawn(tmp_path):
    (tmp_path / "episode.json").write_text(json.dumps({"seed": 1, "score": 3, "actions": [1] * 8}))
    with pytest.raises(ValueError, match="gave another episode"):
        rover_task(Drawn).draw_episodes([tmp_path], tmp_path / "a.webp")


@pytest.mark.heavy
def test_a_model_is_kept_with_its_statistics_and_replays_as_it_acts(tmp_path):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    def model(env, seed):
        return PPO("MlpPolicy", VecNormalize(env), seed=seed, n_steps=32, learning_rate=0.01)

    task = rover_task(Drawn, learner=rs.GymSB3(model, steps=64, n_envs=2))
    rs.compare(task, LAZY, seeds=2, out=tmp_path)
    for folder in tmp_path.glob("trials/test-*"):
        envs = VecNormalize.load(folder / "vecnormalize.pkl", DummyVecEnv([Rover]))
        envs.training = False
        loaded, observations, actions = PPO.load(folder / "model.zip"), envs.reset(), []
        for _ in range(LENGTH):
            actions += loaded.predict(observations, deterministic=True)[0].tolist()
            observations, *_ = envs.step(actions[-1:])
        assert json.loads((folder / "episode.json").read_text())["actions"] == actions
    answer, baseline = brightness(tmp_path)
    assert answer < baseline
