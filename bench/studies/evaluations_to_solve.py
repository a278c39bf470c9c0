"""Evaluations to solve XOR and a cart and pole, with one script and config file on both engines.

python -m bench.studies.evaluations_to_solve [--seeds N] [--only PROBLEM]
"""

import argparse
import statistics
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from bench.peer import (
    EXAMPLES,
    LIBRARIES,
    XOR_CONFIG,
    XOR_LIMIT,
    generations_to_solve,
    our_config,
    xor_fitness,
)
from examples.neat_python.cart_pole import STARTS, balance


def steps_balanced(network):
    return min(balance(network, *start)[0] for start in STARTS)


def steps_balanced_blind(network):
    without_speeds = SimpleNamespace(activate=lambda senses: network.activate(senses[::2]))
    return balance(without_speeds, 0.0, 0.1)[0]


PROBLEMS = {  # the config, the fitness and the most generations
    "xor": (XOR_CONFIG, xor_fitness, XOR_LIMIT),
    "pole": (EXAMPLES / "cart_pole.cfg", steps_balanced, 100),
    "blind-pole": (Path(__file__).with_name("blind_pole.cfg"), steps_balanced_blind, 100),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--only", choices=PROBLEMS)
    arguments = parser.parse_args()
    n_seeds = arguments.seeds
    print("| problem | engine | solved | mean evaluations ± s.e. | median |\n|---|---|---|---|---|")
    for name in [arguments.only] if arguments.only else PROBLEMS:
        path, fitness_of, limit = PROBLEMS[name]
        population = our_config(path).population
        for engine, library in LIBRARIES.items():
            solve = partial(generations_to_solve, library, path, fitness_of=fitness_of, limit=limit)
            generations = [solve(seed) for seed in range(n_seeds)]
            counts = [population * (each or limit) for each in generations]  # a failure spends all
            error = statistics.stdev(counts) / n_seeds**0.5
            print(
                f"| {name} | {engine} | {n_seeds - generations.count(None)} of {n_seeds} "
                f"| {statistics.mean(counts):,.0f} ± {error:,.0f} "
                f"| {statistics.median(counts):,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
