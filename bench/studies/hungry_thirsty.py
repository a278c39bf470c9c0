"""Hungry-Thirsty against Singh, Lewis and Barto (2009): their two rewards, then the search.

python -m bench.studies.hungry_thirsty paper|quick|full [SEED...]
"""

import argparse

import numpy as np

import rewardsmith as rs
from tests.trainings import train_on_seeds

BEST_IN_THE_PAPER = {"hungry_thirsty": -0.05, "hungry": -0.01, "thirsty": 1.0, "neither": 0.5}
N_LIVES = 6000


def paper():
    task = rs.hungry_thirsty()
    for name, rewards in {"fitness itself": {}, "the paper's best": BEST_IN_THE_PAPER}.items():
        lives = train_on_seeds(task, rewards, range(N_LIVES))
        fitness = np.array([each.objective for each in lives])
        error = fitness.std() / N_LIVES**0.5
        print(f"{name}: {fitness.mean():,.0f} ± {error:.0f}, sd {fitness.std():,.0f}")
        print("  by layout:", fitness.reshape(-1, 12).mean(axis=0).round().tolist())


def describe(verdict):
    return (
        f"{verdict.outcome}, {verdict.margin:+,.0f} ({verdict.low:+,.0f} to {verdict.high:+,.0f}) "
        f"from {verdict.baseline_mean:,.0f}"
    )


def quick(seed):
    print(f"seed {seed}: {describe(rs.evolve(rs.hungry_thirsty(), seed=seed).verdict)}")


def full(seed):
    result = rs.evolve(rs.hungry_thirsty(), preset="full", seed=seed)
    print(f"seed {seed}: {describe(result.verdict)}")
    published = rs.hungry_thirsty(rewards=BEST_IN_THE_PAPER)
    for name, schedule in {"controller": result.controller, "average": result.constants}.items():
        verdict = rs.compare(published, schedule, seeds=N_LIVES, seed=seed)
        bound = verdict.low / verdict.baseline_mean
        print(f"  its {name} against the paper's: {describe(verdict)}; lower bound {bound:+.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["paper", "quick", "full"])
    parser.add_argument("seeds", nargs="*", type=int)
    arguments = parser.parse_args()
    if arguments.part == "paper":
        paper()
    elif arguments.part == "quick":
        for seed in arguments.seeds or range(1, 11):
            quick(seed)
    else:
        for seed in arguments.seeds or (1, 2, 3):
            full(seed)
