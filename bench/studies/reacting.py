"""How many trainings it takes to learn to react to progress, where no timetable gains anything.

python -m bench.studies.reacting
"""

from statistics import fmean

import rewardsmith as rs
from rewardsmith.evidence import ALPHA, mean_interval, span
from tests.synthetic import reacting

if __name__ == "__main__":
    task = reacting()
    for budget in (1000, 5000, 15_000):
        found = [rs.evolve(task, seed=x, budget=budget).controller for x in range(1000, 1016)]
        gains = [fmean(rs.train(task, each, seed=seed) for seed in (0, 1)) for each in found]
        print(f"{budget}: {span(mean_interval(gains, ALPHA))}", flush=True)
