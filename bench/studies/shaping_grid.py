"""The experiment of Ng, Harada and Russell (1999), and what the search makes of it.

python -m bench.studies.shaping_grid
"""

import numpy as np

import rewardsmith as rs
from tests.trainings import train_on_seeds

N_RUNS = 40
IN_THE_PAPER = {0.0: 100, 0.5: 50, 1.0: 26}  # by weight, read from its figure

if __name__ == "__main__":
    task = rs.shaping_grid()
    for weight, published in IN_THE_PAPER.items():
        runs = train_on_seeds(task, {"weight": weight}, range(N_RUNS))
        first, *_, last = np.mean([each.scores for each in runs], axis=0)
        print(f"weight {weight}: {first:.1f} steps at first, {last:.1f} at last ({published})")
    result = rs.evolve(task, preset="quick")
    verdict = result.verdict
    print(
        f"quick: {verdict.outcome}, by {verdict.margin:.1f} ({verdict.low:.1f} to "
        f"{verdict.high:.1f}) from {verdict.baseline_mean:.1f}, at {result.constants}"
    )
