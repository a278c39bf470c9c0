"""The resident memory of one stored search, sampled while it runs for half an hour.

python -m bench.studies.memory [MINUTES] [CORES]

Its trainings are short, so that a leak in each has many chances to show. With CORES below 1, the
search waits between trainings, to leave the rest of the machine free.
"""

import sys
import tempfile
import time
from contextlib import suppress

import psutil

import rewardsmith as rs
from rewardsmith.search import Observer

TASK = rs.skyline(horizon=4, period=2, population=20)
BUDGET = 100_000_000  # the clock ends the search long before this does
N_SAMPLES = 10


class TimeIsUpError(Exception):
    pass


class Sampler(Observer):
    def __init__(self, seconds, cores):
        self.seconds, self.cores = seconds, cores
        self.start, self.cpu_start = time.monotonic(), time.process_time()
        self.n_trainings = self.n_meta_gens = self.n_samples = 0

    def searched(self, stats, seconds):
        self.n_meta_gens += 1

    def trained(self, finished, recalled):
        self.n_trainings += len(finished)
        elapsed, cpu = time.monotonic() - self.start, time.process_time() - self.cpu_start
        if (ahead := cpu / self.cores - elapsed) > 0.5:
            time.sleep(ahead)
        if elapsed >= self.seconds * (self.n_samples + 1) / N_SAMPLES:
            self.n_samples += 1
            print(
                f"{elapsed / 60:.1f} min, {cpu:.0f} s of CPU, {self.n_trainings:,} trainings, "
                f"{self.n_meta_gens} meta-generations: "
                f"{psutil.Process().memory_info().rss / 2**20:.1f} MiB",
                flush=True,
            )
        if self.n_samples == N_SAMPLES:
            raise TimeIsUpError


def main(minutes=30.0, cores=2.0):
    with tempfile.TemporaryDirectory() as folder, suppress(TimeIsUpError):
        sampler = Sampler(60 * minutes, cores)
        rs.evolve(TASK, budget=BUDGET, workers=2, out=folder, observers=[sampler])


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
