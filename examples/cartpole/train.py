"""Stable-Baselines3's PPO on Gymnasium's CartPole, with a shaped reward that has a mistake in it.

The penalty for tilt is so heavy that a pole which wobbles earns less than one which has fallen.
This script knows nothing of rewardsmith. It takes its weights as options, and writes a CSV log.
"""

import argparse
from collections import Counter

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import configure

WEIGHTS = {"alive": 1.0, "tilt": -20.0, "drift": -0.1, "speed": -0.05, "fall": -1.0}


class Shaped(gymnasium.Wrapper):
    """Pays the weighted terms, and logs each episode's length and unweighted totals."""

    def __init__(self, env, weights, logger):
        super().__init__(env)
        self.weights, self.logger, self.totals = weights, logger, Counter()

    def step(self, action):
        state, _, has_fallen, is_cut, info = self.env.step(action)
        drift, speed, tilt, _ = abs(state).tolist()
        terms = {"alive": 1, "tilt": tilt, "drift": drift, "speed": speed, "fall": int(has_fallen)}
        self.totals.update(terms)
        if has_fallen or is_cut:
            self.logger.record_mean("steps_upright", self.totals["alive"])
            for name in terms:
                self.logger.record_mean(f"terms/{name}", self.totals.pop(name))
        reward = sum(self.weights[name] * term for name, term in terms.items())
        return state, reward, has_fallen, is_cut, info


parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int, required=True)
parser.add_argument("--logdir", required=True)
for name, weight in WEIGHTS.items():
    parser.add_argument(f"--{name}", type=float, default=weight)
args = parser.parse_args()

torch.set_num_threads(1)
logger = configure(args.logdir, ["csv"])
shaping = {"weights": {name: getattr(args, name) for name in WEIGHTS}, "logger": logger}
env = make_vec_env("CartPole-v1", 16, args.seed, wrapper_class=Shaped, wrapper_kwargs=shaping)
small = {"n_steps": 64, "batch_size": 256, "n_epochs": 4, "learning_rate": 3e-3}
model = PPO("MlpPolicy", env, seed=args.seed, device="cpu", **small)
model.set_logger(logger)
model.learn(30_720)
