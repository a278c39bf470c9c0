"""A trainer that knows nothing of rewardsmith: a cart learns how hard to drive on one battery."""

import argparse
import csv
import random
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--seed", type=int, required=True)
parser.add_argument("--logdir", type=Path, required=True)
parser.add_argument("--speed", type=float, default=1.0)
parser.add_argument("--energy", type=float, default=-0.4)
args = parser.parse_args()
rng = random.Random(args.seed)


def reward(throttle):
    return args.speed * throttle + args.energy * throttle**2 + rng.gauss(0, 0.01)


throttle = rng.uniform(0.5, 1.0)
with (args.logdir / "progress.csv").open("w", newline="", encoding="utf-8") as file:
    log = csv.writer(file)
    log.writerow(["iteration", "metres", "terms/speed", "terms/energy"])
    for iteration in range(60):
        throttle = max(throttle, abs(throttle + rng.gauss(0, 0.1)), key=reward)
        log.writerow([iteration, 100 * throttle / (0.2 + throttle**2), throttle, throttle**2])
