"""Estimate how far a search scales, from times measured on a one-node Ray cluster.

    python -m bench.scaling

It records the batches that real searches ask for under today's plans, and plays them on imaginary
cores like this one, with the real rule for batching. It leaves out start-up and a network's delay.
"""

import heapq
import pickle
import random
import time
import timeit
from dataclasses import dataclass
from itertools import count, islice
from statistics import fmean, median, stdev
from tempfile import TemporaryDirectory
from unittest import mock

import rewardsmith as rs
from rewardsmith.execution import Job, Runner
from rewardsmith.execution._executor import batch_count
from rewardsmith.execution._job import in_batches, split
from rewardsmith.execution._payload import pack
from rewardsmith.execution._training import train_batch
from tests.ray_cluster import add_node, ray_cluster

CORES = 8, 64, 1000
SLOW_SECONDS = 300
REPEATS = 5


@dataclass
class Search:
    rounds: list[tuple[int, int]]  # the trainings asked for, and those promised next
    serial_seconds: float  # breeding, storing and the verdict


def record_search(task, budget):
    """Run a stored search, and time all but its trainings."""
    rounds, training_seconds = [], [0.0]
    run = Runner.run

    def noted(runner, round):
        rounds.append((len(round.jobs), len(round.ahead)))
        return run(runner, round)

    def timed(*arguments):
        start = time.process_time()
        done = train_batch(*arguments)
        training_seconds[0] += time.process_time() - start
        return done

    with (
        mock.patch.object(Runner, "run", noted),
        mock.patch("rewardsmith.execution._threads.train_batch", timed),
        TemporaryDirectory() as folder,
    ):
        start = time.process_time()
        rs.evolve(task, budget=budget, workers=1, out=folder)
        return Search(rounds, time.process_time() - start - training_seconds[0])


def batch_seconds(task):
    """Return samples of the time that a batch of trainings takes, by its size."""
    baseline = task.baseline
    jobs = (Job("search", 0, baseline, at) for at in count())

    def sample(size):
        start = time.process_time()
        train_batch(task, list(islice(jobs, size)), None)
        return time.process_time() - start

    sizes = range(1, task.batch_size + 1)
    return {size: [sample(size) for _ in range(max(120 // size**2, 4))] for size in sizes}


def ray_seconds(job, reply, n_calls=500):
    """Return what a batch costs the driver, and how long it takes there and back."""

    def answer(_):
        return reply

    with ray_cluster() as cluster:
        add_node(cluster)
        with rs.RayExecutor(cluster.address) as ray:
            trips = timeit.repeat(lambda: ray.submit(answer, job).result(), number=1, repeat=100)
            used = time.process_time()
            for future in [ray.submit(answer, job) for _ in range(n_calls)]:
                future.result()
            return (time.process_time() - used) / n_calls, median(trips)


def play(search, n_cores, times, sending, round_trip, seed):
    """Return the seconds that a search would take."""
    draw = random.Random(seed)
    largest = max(times)
    mean = fmean(times[largest]) / largest
    free, now, early = [0.0] * n_cores, 0.0, []

    def send(n_jobs):
        nonlocal now
        ends = []
        for batch in split(range(n_jobs), batch_count(n_jobs, n_cores, largest, mean)):
            now += sending
            work = sum(draw.choice(times[len(each)]) for each in in_batches(batch, 1, largest))
            ends.append(max(heapq.heappop(free), now) + work + round_trip)
            heapq.heappush(free, ends[-1])
        return ends

    n_early = 0
    for n_asked, n_promised in search.rounds:
        ends = early + send(n_asked - n_early)
        early, n_early = send(n_promised) if n_promised else [], n_promised
        now = max(now, *ends)
    return now + search.serial_seconds


def spoken(seconds):
    if seconds < 100:
        return f"{seconds:.2g} s"
    return f"{seconds / 60:.2g} min" if seconds < 3600 else f"{seconds / 3600:.3g} h"


def main():
    task = rs.skyline()
    controller = rs.evolve(task, preset="smoke").controller
    job = Job("search", 1, controller, 0)
    sent, reply = pickle.dumps([job]), train_batch(task, [job], None)[0][1]
    times = batch_seconds(task)
    alone, size = times[1], task.batch_size
    sending, round_trip = ray_seconds(sent, reply)
    print(
        f"A training: {fmean(alone) * 1e3:.0f} ± {stdev(alone) * 1e3:.0f} ms alone, "
        f"{fmean(times[size]) / size * 1e3:.0f} ms in a batch of {size}.\n"
        f"Bytes: the task {len(pack(task)):,}, a job {len(sent):,}, "
        f"its reply {len(pickle.dumps(reply)):,}.\n"
        f"A batch on Ray: {sending * 1e3:.2f} ms of the driver's time, "
        f"{round_trip * 1e3:.2f} ms there and back.\n"
    )
    slow = {1: [SLOW_SECONDS * each / fmean(alone) for each in alone]}
    stand_in = rs.skyline(population=4, skill="novice")  # the same plans and records, sooner
    budgets = {*task.presets.values(), *rs.Task.presets.values()}
    searches = {budget: record_search(stand_in, budget) for budget in budgets}
    print("| learner | budget | rounds | 1 core |", " | ".join(f"{n:,} cores" for n in CORES), "|")
    print("|---" * (4 + len(CORES)) + "|")
    for name, learner, budgets in (
        ("Skyline Run", times, task.presets.values()),
        (f"{SLOW_SECONDS // 60} minutes a training", slow, rs.Task.presets.values()),
    ):
        for budget in budgets:
            search = searches[budget]
            one, *many = (
                fmean(play(search, n, learner, sending, round_trip, x) for x in range(REPEATS))
                for n in (1, *CORES)
            )
            cells = " | ".join(f"{spoken(each)} ({one / each:.0f}×)" for each in many)
            print(f"| {name} | {budget:,} | {len(search.rounds)} | {spoken(one)} | {cells} |")
    print()
    for budget, search in sorted(searches.items()):
        widths = sorted(n_asked for n_asked, _ in search.rounds)
        print(
            f"Budget {budget:,}: the search's own time is {search.serial_seconds:.2f} s, and a "
            f"round has {widths[0]} to {widths[-1]} trainings, median {widths[len(widths) // 2]}."
        )


if __name__ == "__main__":
    main()
