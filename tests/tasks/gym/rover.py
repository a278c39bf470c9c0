"""An environment whose rewards are easy to work out by hand."""

from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces

import rewardsmith as rs

LENGTH = 8


class Rover(gymnasium.Env):
    """Goes `action` metres in each of 8 steps, and burns `action` squared in fuel."""

    observation_space = spaces.Box(0, 1, (1,), np.float32)
    action_space = spaces.Discrete(3)
    opened: ClassVar = []

    def __init__(self, vector=False, prize_at=None):
        self.prices = {"distance": 2.0, "fuel": -0.5}
        self.vector = vector
        self.prize_at = prize_at
        self.closed = False
        self.opened.append(self)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = self.position = 0
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.steps += 1
        self.position += int(action)
        distance, fuel = int(action), int(action) ** 2
        paid = {"distance": self.prices["distance"] * distance, "fuel": self.prices["fuel"] * fuel}
        reward = paid["distance"] + paid["fuel"] + 10 * (self.position == self.prize_at)
        info = {"distance": distance, "costs": {"fuel": fuel}, "paid": paid}
        if self.steps == LENGTH and self.position == 2 * LENGTH:
            info["arrived"] = True
        reward = np.array([distance, fuel]) if self.vector else reward
        return np.float32([self.steps / LENGTH]), reward, self.steps == LENGTH, False, info

    def close(self):
        self.closed = True


def set_prices(env, rewards):
    env.unwrapped.prices = rewards


def rover_task(env=Rover, **changes):
    settings = {
        "rewards": {"distance": 2.0, "fuel": -0.5},
        "terms": None if "set_rewards" in changes else {"fuel": "costs.fuel"},
        "score": "distance",
        "learner": rs.GymNeat(population=12, score_episodes=1),
        "generations": 4,
        "probe_steps": 40,
    }
    return rs.GymTask(env, **settings | changes)


def run(task, schedule, seed=1):
    """Return a trial and what it learned."""
    trial = task.trial(task.for_schedule(schedule)[1], seed)
    return trial, task.learn([trial])[0]
