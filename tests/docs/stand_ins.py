"""What the manual's examples leave to the reader: a learner, an environment, some files."""

import dataclasses
import random
import shutil

import gymnasium
import neat

import rewardsmith as rs
from rewardsmith.envs.skyline import SKYLINE_NEAT, level_text
from tests.docs.pages import ROOT

MY_REWARDS = {"speed": 1.0, "energy": -0.1}


class MyAgent:
    """The README's learner, which does best when speed pays 2."""

    def __init__(self, seed):
        self.skill = random.Random(seed).random()

    def learn(self, rewards):
        self.skill += 1 - abs(rewards["speed"] - 2) / 4

    def evaluate(self):
        return self.skill

    def terms(self):
        return {"speed": self.skill, "energy": 1.0}


def train(trial):
    agent = MyAgent(trial.seed)
    for _ in range(trial.generations):
        agent.learn(trial.rewards)
        trial.report(score=agent.evaluate(), metrics={"heat": 1.0})
    return agent


def my_training(rewards, seed):
    agent = MyAgent(seed)
    agent.learn(rewards)
    return [agent.evaluate()]


class Road(gymnasium.Env):
    """An environment that keeps its rewards in a `config`, and tells its speed."""

    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def __init__(self):
        self.config = {"high_speed_reward": 0.4}

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 0, action * self.config["high_speed_reward"], True, False, {"speed": action}


def balance(network):
    push, *_ = network.activate([0.5] * len(network.input_nodes))
    return push, abs(push)


task = rs.Task(train, rewards=MY_REWARDS, generations=20)

NAMES = {
    "rs": rs,
    "gymnasium": gymnasium,
    "neat": neat,
    "MyAgent": MyAgent,
    "agent": MyAgent(0),
    "my_rewards": MY_REWARDS,
    "train": train,
    "my_training": my_training,
    "task": task,
    "make_env": Road,
    "balance": balance,
}


def write_files(folder):
    """Put in a folder the files that examples read without having made them."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    shutil.copy(ROOT / "examples/command/train.py", folder)
    shutil.copy(__file__, folder / "FILE.py")
    shutil.copy(ROOT / "examples/neat_python/xor.cfg", folder / "config-feedforward")
    small = dataclasses.replace(SKYLINE_NEAT, population=6)
    small.to_file(folder / "my.cfg")
    (folder / "levels").mkdir()
    (folder / "levels/mine.txt").write_text(level_text(rs.generate_level(1, length=40)))
