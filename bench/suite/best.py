"""Find each task's best known rewards, and write them and their gain to best.json.

    python -m bench.suite.best [TASK...]                # 92,160 trainings a task, and a run-off
    python -m bench.suite.best --no-search [TASK...]    # only the run-off

The run-off is between what CMA-ES finds, the stored rewards and any answer of a peer that beat
them. It has seeds of its own, so that picking the winner does not inflate its measured gain.
"""

import argparse
import json

import numpy as np
from cmaes import CMA

from . import FIRST_FRESH_SEED, PROBLEMS, Problem, peers
from ._problem import BEST, worst_for_failed

N_STARTS, N_GENERATIONS, POPULATION, N_SEEDS = 3, 60, 32, 16
RUN_OFF_SEEDS = range(2 * FIRST_FRESH_SEED, 2 * FIRST_FRESH_SEED + 2000)


def search(problem: Problem, start: int) -> np.ndarray:
    """Return the weights at CMA-ES's mean, averaged over its last generations."""
    rng, n = np.random.default_rng(start), len(problem.rewards)
    first = rng.uniform(-0.5, 0.5, n) if start else np.zeros(n)
    optimiser, means = CMA(first, 0.6, seed=start, population_size=POPULATION), []
    for _ in range(N_GENERATIONS):
        points = [optimiser.ask() for _ in range(POPULATION)]
        seeds = rng.integers(FIRST_FRESH_SEED, size=N_SEEDS)
        # The sine folds all of space onto the ranges, so that their ends are as easy to reach.
        found = worst_for_failed([problem.objectives(problem.at(np.sin(x)), seeds) for x in points])
        optimiser.tell(list(zip(points, -found.mean(axis=1), strict=True)))
        means.append(np.sin(optimiser.mean))
    return problem.at(np.mean(means[-N_GENERATIONS // 6 :], axis=0))


def run_off(problem: Problem, candidates: list) -> dict:
    """Return the record of the best of some weights."""
    winner = max(candidates, key=lambda x: problem.gains(x, RUN_OFF_SEEDS).mean())
    gains = problem.gains(winner, problem.fresh_seeds)
    return {
        "gain": round(gains.mean(), 4),
        "deviation": round(gains.std(ddof=1), 4),  # of the gain on one seed
        "weights": dict(zip(problem.rewards, winner, strict=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(PROBLEMS), help=", ".join(PROBLEMS))
    parser.add_argument("--no-search", action="store_true")
    options = parser.parse_args()
    records = json.loads(BEST.read_text())["tasks"] if BEST.exists() else {}
    for name in options.tasks:
        problem = PROBLEMS[name]
        candidates = [row.record for row in peers.read() if row.task == name and row.record]
        if name in records:
            candidates.append(list(records[name]["weights"].values()))
        if not options.no_search:
            candidates += [search(problem, start) for start in range(N_STARTS)]
        records[name] = run_off(problem, candidates)
        stored = {"command": "python -m bench.suite.best", "tasks": records}
        BEST.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
