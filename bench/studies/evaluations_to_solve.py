"""Evaluations to solve XOR and a cart and pole, with one script and config file on both engines.

python -m bench.studies.evaluations_to_solve [--seeds N]
"""

import argparse
import statistics
from functools import partial

from bench.peer import LIBRARIES, XOR_LIMIT, generations_to_solve, our_config, xor_fitness
from examples.neat_python.cart_pole import STARTS, balance


def steps_balanced(network):
    return min(balance(network, *start)[0] for start in STARTS)


PROBLEMS = {"xor.cfg": (xor_fitness, XOR_LIMIT), "cart_pole.cfg": (steps_balanced, 100)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    n_seeds = parser.parse_args().seeds
    print("| config | engine | solved | mean evaluations ± s.e. | median |\n|---|---|---|---|---|")
    for name, (fitness_of, limit) in PROBLEMS.items():
        population = our_config(name).population
        for engine, library in LIBRARIES.items():
            solve = partial(generations_to_solve, library, name, fitness_of=fitness_of, limit=limit)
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
