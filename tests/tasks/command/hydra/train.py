"""A trainer in the manner of Isaac Lab: Hydra's overrides, weighted terms, and an abrupt end."""

import os
import random
import time

import hydra
from tensorboard.summary import Writer


@hydra.main(version_base=None, config_path="conf", config_name="train")
def main(config):
    rng = random.Random(config.seed)
    weights = {name: term.weight for name, term in config.env.rewards.items()}

    def terms(throttle):
        return {"speed": throttle, "torques": 20_000 * throttle**2}

    def reward(throttle):
        return sum(weights[name] * total for name, total in terms(throttle).items())

    writer = Writer(f"logs/{time.strftime('%Y-%m-%d_%H-%M-%S')}")
    throttle = rng.uniform(0.5, 1.0)
    for step in range(60):
        throttle = max(throttle, abs(throttle + rng.gauss(0, 0.1)), key=reward)
        writer.add_scalar("Metrics/metres", 100 * throttle / (0.2 + throttle**2), step)
        for name, total in terms(throttle).items():
            writer.add_scalar(f"Episode_Reward/{name}", weights[name] * total, step)
    writer.close()
    os._exit(0)


main()
