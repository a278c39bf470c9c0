"""With one of six rewards planted wrong, how often does the edit name that one alone?

    python -m bench.studies.one_wrong

Repairing it gains 1. About half of the others are right but matter, and the rest do nothing.
"""

import math
import random
from statistics import fmean

import rewardsmith as rs
from rewardsmith.evidence import ALPHA, mean_interval, span
from tests.synthetic import luck

SEEDS = range(1000, 1100)
NAMES = [f"r{at}" for at in range(6)]


def measure(seed, noise, budget):
    chance = random.Random(seed)
    wrong, best = chance.choice(NAMES), chance.choice([-1.5, 1.5])
    sizes = {name: chance.choice([0, 0, 0.15, 0.4]) for name in NAMES} | {wrong: 1 / best**2}

    def gain(values):
        misses = {name: math.log2(x) - best * (name == wrong) for name, x in values.items()}
        return 1 - sum(sizes[name] * miss**2 for name, miss in misses.items())

    def train(trial):
        trial.report(gain(trial.rewards) + noise * luck(trial.seed, *trial.rewards.values()))

    task = rs.Task(train, rewards=dict.fromkeys(NAMES, 1.0), generations=1)
    result = rs.evolve(task, budget=budget, seed=seed)
    return list(result.edits) == [wrong], gain(result.constants)


if __name__ == "__main__":
    for noise, budget in [(0.1, 30), (0.35, 30), (0.35, 60)]:
        alone, gains = zip(*(measure(seed, noise, budget) for seed in SEEDS), strict=True)
        kept = span(mean_interval(gains, ALPHA))
        print(f"noise {noise}, budget {budget}: alone {fmean(alone):.0%}, gain {kept}", flush=True)
