"""Learners whose true margins are known, for the tests and the studies in bench/.

Any change of the rewards reshuffles a learner's noise, as it does in a real training.
"""

import copy
import math
import random
from statistics import NormalDist

import rewardsmith as rs

HAND_TUNED = {"a": 1.0, "b": -0.5, "c": 20.0, "d": 0.01}
GENERATIONS = 4


def synthetic(score, **options):
    """Return a task whose objective is `score(octaves, noise)`.

    `octaves[generation][reward]` is log2 of the reward over its hand-tuned value.
    """

    def train(trial):
        octaves = []
        for generation in range(trial.generations):
            octaves.append([math.log2(trial.rewards[x] / HAND_TUNED[x]) for x in HAND_TUNED])
            if generation < trial.generations - 1:
                trial.report()
        trial.report(score=score(octaves, random.Random(hash((trial.seed, *map(tuple, octaves))))))
        return octaves

    return rs.Task(train, rewards=HAND_TUNED, generations=GENERATIONS, period=1, **options)


def is_baseline(octaves):
    return not any(map(any, octaves))


def reshuffled(octaves, noise):
    return noise.gauss(0, 1)


def baseline_with_rare_highs(octaves, noise):
    return noise.expovariate(1) ** 2 - 2 if is_baseline(octaves) else noise.gauss(0, 0.1)


def baseline_with_rare_lows(octaves, noise):
    return -baseline_with_rare_highs(octaves, noise)


def collapses_on_a_tenth(octaves, noise):
    ahead = 0 if is_baseline(octaves) else -9 if noise.random() < 0.1 else 1
    return ahead + noise.gauss(0, 0.1)


NO_TRUE_MARGIN = [
    reshuffled,
    baseline_with_rare_highs,
    baseline_with_rare_lows,
    collapses_on_a_tenth,
]


def gain_towards(targets, octaves):
    """Return 1 for rewards on their targets and 0 for the hand-tuned ones, falling as a square."""
    pairs = [pair for row in zip(octaves, targets, strict=True) for pair in zip(*row, strict=False)]
    return 1 - sum((x - best) ** 2 for x, best in pairs) / sum(best**2 for _, best in pairs)


def planted_gain(octaves):
    """`a` should be doubled and `b` halved, `c` is right as it is, and `d` does nothing."""
    return gain_towards([[1, -1, 0]] * GENERATIONS, octaves)


def changing_gain(octaves):
    """`a` should fall from 2.8 times its value to 0.35 times, so no constant gains anything."""
    return gain_towards([[1.5, 0], [0.5, 0], [-0.5, 0], [-1.5, 0]], octaves)


def with_noise(gain):
    """Add noise with a standard deviation of 1, the size of the whole gain."""
    return lambda octaves, noise: gain(octaves) + noise.gauss(0, 1)


class Drifting:
    """A learner that gains most when `a` falls from 2.8 to 0.35 times its value and `b` is halved.

    `c` is right as it is and `d` does nothing. The best schedule ends 1 ahead of the hand-tuned
    rewards and the best constants 4/9, while the noise of a whole training has a deviation of 1.
    """

    GENERATIONS, PERIOD = 20, 5
    BEST_A = (1.5, 0.5, -0.5, -1.5)  # in octaves, by period
    BEST_CONSTANTS = 4 / 9

    def __init__(self, seed):
        self.seed, self.generation, self.gain, self.noise = seed, 0, 0.0, 0.0

    def set_rewards(self, rewards):
        self.octaves = [math.log2(rewards[name] / HAND_TUNED[name]) for name in HAND_TUNED]

    def step(self):
        best = self.BEST_A[self.generation // self.PERIOD], -1, 0
        self.gain += sum(x * (2 * y - x) for x, y in zip(self.octaves, best, strict=False)) / 45
        self.seed = hash((self.seed, *self.octaves))
        self.noise += NormalDist().inv_cdf((self.seed % 999_983 + 0.5) / 999_983) / 20**0.5
        self.generation += 1
        return rs.Progress(self.gain + self.noise)

    def copy(self, seed):
        twin = copy.copy(self)
        twin.seed = seed
        return twin


def drifting():
    lengths = {"generations": Drifting.GENERATIONS, "period": Drifting.PERIOD}
    return rs.Task(Drifting, rewards=HAND_TUNED, objective="final", **lengths)


def reacting(noise=0.5):
    """Return a task on which only a controller that reads `failure` can gain anything.

    `a` should be doubled in the half of the trainings that report failures and halved in the rest,
    and `b` is right as it is. That gains 1. `train` returns the gain without its noise.
    """

    def train(trial):
        failing, octaves = trial.seed % 2, []
        for _ in range(GENERATIONS - 1):
            trial.report(failure=failing)
            octaves.append([math.log2(trial.rewards[x] / HAND_TUNED[x]) for x in HAND_TUNED])
        gain = gain_towards([[2 * failing - 1, 0]] * len(octaves), octaves)
        trial.report(gain + random.Random(hash((trial.seed, *octaves[-1]))).gauss(0, noise))
        return gain

    return rs.Task(train, rewards=HAND_TUNED, generations=GENERATIONS, period=1)


def luck(*keys):
    """Return a standard normal number that depends on the keys alone."""
    return random.Random(repr(keys)).gauss(0, 1)


def scoring(score, **options):
    """Return a task that reports `score(trial)` in each generation."""

    def train(trial):
        for _ in range(trial.generations):
            trial.report(score(trial))

    return rs.Task(train, **{"rewards": {"a": 1.0}, "generations": 4, "period": 1} | options)


def hill(trial, noise=0.1):
    """A score that is best where `a` is 2."""
    a = trial.rewards["a"]
    return noise * luck(trial.seed, trial.generation, a) - abs(math.log2(a / 2))
