"""Learning per generation on District 01: our engine and neat-python, both on our rollouts.

python -m bench.studies.learning_per_generation [--only ENGINE]
"""

import argparse
import dataclasses
import statistics

import rewardsmith as rs
from bench.peer import SHARED_SKYLINE, our_config
from rewardsmith.envs.skyline import SKYLINE_NEAT

MILESTONES = 10, 25, 50  # generations


def trainings(task, n_seeds):
    for seed in range(n_seeds):
        trial = task.trial(task.baseline, seed)
        task.learn([trial])
        yield task.record(trial)


def mean_and_error(values):
    error = statistics.stdev(values) / len(values) ** 0.5
    return f"{statistics.fmean(values):,.0f} ± {error:,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["rewardsmith", "neat-python"])
    arguments = parser.parse_args()
    sizes = {"n_inputs": SKYLINE_NEAT.n_inputs, "n_outputs": SKYLINE_NEAT.n_outputs}
    example = dataclasses.replace(our_config(), **sizes)
    contenders = [
        ("rewardsmith", "Skyline Run's", rs.skyline, SKYLINE_NEAT, 200),
        ("rewardsmith", "their equivalent", rs.skyline, SHARED_SKYLINE, 200),
        ("neat-python", "their equivalent", rs.skyline_neat_python, SHARED_SKYLINE, 100),
        ("rewardsmith", "the XOR example's", rs.skyline, example, 200),
        ("neat-python", "the XOR example's", rs.skyline_neat_python, example, 20),
    ]
    print("| engine | settings |", *(f"px by {each} |" for each in MILESTONES), "cleared |")
    print("|---" * (3 + len(MILESTONES)) + "|")
    for engine, settings, make, config, n_seeds in contenders:
        if arguments.only not in (None, engine):
            continue
        runs = list(trainings(make(neat=config, generations=MILESTONES[-1]), n_seeds))
        furthest = (mean_and_error([max(run.scores[:end]) for run in runs]) for end in MILESTONES)
        n_cleared = sum(run.first_clear is not None for run in runs)
        cells = engine, settings, *furthest, f"{n_cleared} of {n_seeds}"
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
