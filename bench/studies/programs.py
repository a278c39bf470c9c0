"""What the searches for a reward program find, and what a program costs.

python -m bench.studies.programs hungry|reach|car|nothing|speed|llm [BUDGET]
"""

import argparse
import math
import random
import tempfile
import time
import timeit
from pathlib import Path
from statistics import fmean

import numba
import numpy as np

import rewardsmith as rs
from tests.search.programs import runner, servers
from tests.trainings import train_on_seeds

SEEDS = range(1, 11)
FRESH_SEEDS = range(10**6, 10**6 + 600)
CELLS = 20  # of the car's position, and of its velocity


def search(task, budget, seeds):
    """Print each run's answer, and return them all."""
    results = []
    for seed in seeds:
        results.append(x := rs.evolve(task, search="programs", budget=budget, seed=seed, workers=1))
        scores = f"{x.verdict.baseline_mean:.4g} to {x.verdict.mean:.4g}"
        print(f"seed {seed}: {x.verdict.outcome}, {scores}: {x.program}", flush=True)
    n_better = sum(each.verdict.outcome == "better" for each in results)
    print(f"better on {n_better} of {len(results)} seeds, with a budget of {budget}")
    return results


def hungry(budget=1000):
    """Raw signals and the plain reward, against both searches over the hand-made coefficients."""
    task = rs.hungry_thirsty()

    def mean_of(schedule):
        return fmean(each.objective for each in train_on_seeds(task, schedule, FRESH_SEEDS))

    def gain(results):
        return fmean(mean_of(each.controller) for each in results) - mean_of({})

    ours = gain(search(task, budget, SEEDS))
    for other in "constants", "neat":
        theirs = gain(
            rs.evolve(task, search=other, budget=budget, seed=x, workers=1) for x in SEEDS
        )
        print(f"a gain of {ours:,.0f}, which is {ours / theirs:.0%} of {other}'s {theirs:,.0f}")


def reset(state, random):
    angle = rs.uniform(random, -math.pi, math.pi)
    state.dx, state.dy = 3 * math.cos(angle), 3 * math.sin(angle)
    state.luck = rs.uniform(random, -1, 1)


def observe(state, inputs):
    inputs[0], inputs[1], inputs[2], inputs[3] = state.dx, state.dy, 5 * state.vx, 5 * state.vy


def step(state, outputs, random):
    east, north = 0.1 * (outputs[0] - 0.5), 0.1 * (outputs[1] - 0.5)
    state.vx += east
    state.vy += north
    state.dx -= state.vx
    state.dy -= state.vy
    state.effort += abs(east) + abs(north)
    state.arrived = abs(state.dx) + abs(state.dy) < 0.3 and abs(state.vx) + abs(state.vy) < 0.05
    return state.arrived > 0


def reach_task():
    """A puck on ice is paid only for coming to rest at a goal, which may lie in any direction."""
    signals = {
        "dx": "how far east the goal is",
        "dy": "how far north the goal is",
        "vx": "its speed eastwards",
        "effort": "how hard it has pushed in all",
        "luck": "a random number",
    }
    fields = dict.fromkeys([*signals, "vy", "arrived"], float)
    return rs.WorldTask(
        rs.World(reset, observe, step, state=fields, max_steps=50),
        rs.NeatConfig(n_inputs=4, n_outputs=2, population=30),
        rewards={"arrived": 1.0},
        signals=signals,
        score="arrived",
        episodes=4,
        generations=20,
    )


def reach(budget=1000):
    search(reach_task(), budget, SEEDS)


@numba.njit
def drive(q, rewards, rng):
    """Learn MountainCar for 50 episodes of up to 200 steps, and return how many reach the top."""
    n_arrived = 0
    for _ in range(50):
        x, v = rng.uniform(-0.6, -0.4), 0.0
        here = int((x + 1.2) / 1.8 * CELLS), CELLS // 2
        for _ in range(200):
            push = rng.integers(0, 3) if rng.random() < 0.05 else q[here].argmax()
            v = min(max(v + 0.001 * (push - 1) - 0.0025 * math.cos(3 * x), -0.07), 0.0699)
            x = max(x + v, -1.2)
            v *= x > -1.2
            there = int((x + 1.2) / 1.8 * CELLS), int((v + 0.07) / 0.14 * CELLS)
            ahead = 0.99 * q[there].max() * (x < 0.5)
            q[here][push] += 0.2 * (rewards[there][push] + ahead - q[here][push])
            here = there
            if x >= 0.5:
                n_arrived += 1
                break
    return n_arrived


def car_task():
    """MountainCar's equations and its -1 a step, for Q-learning on a grid."""
    row, column, push = np.indices((CELLS, CELLS, 3))
    signals = {
        "position": (row + 0.5) / CELLS * 1.8 - 1.2,
        "velocity": (column + 0.5) / CELLS * 0.14 - 0.07,
        "push": push - 1,
        "static": np.random.default_rng(0).random(push.shape),
        "stripe": row % 2,
    }

    def train(trial):
        q, rng = np.zeros(push.shape), np.random.default_rng(trial.seed)
        for _ in range(trial.generations):
            trial.report(drive(q, trial.rewards["time"] + trial.bonus(**signals), rng) / 50)

    return rs.Task(train, rewards={"time": -1}, signals=dict.fromkeys(signals, ""), generations=6)


def car(budget=1000):
    search(car_task(), budget, SEEDS)


def nothing(budget=200, n_runs=300):
    """Every program changes the scores, and none changes what is to be expected of them."""

    def train(trial):
        rng = random.Random(trial.seed)
        paid = [trial.bonus(a=rng.gauss(0, 1), b=rng.random()) for _ in range(4)]
        trial.report(rng.gauss(0, 1) + random.Random(repr((trial.seed, paid))).gauss(0, 1))

    task = rs.Task(train, rewards={"r": 1.0}, signals={"a": "", "b": ""}, generations=1)
    verdicts = [
        rs.evolve(task, search="programs", budget=budget, seed=x).verdict for x in range(n_runs)
    ]
    n_false = sum(each.outcome.endswith("better") for each in verdicts)
    n_tested = sum(each.seeds > 0 for each in verdicts)
    print(f"{n_false} false gains in {n_runs} runs, of which {n_tested} tested a program")


def speed():
    def seconds(function, number):
        return min(timeit.repeat(function, timer=time.process_time, number=number)) / number

    program = rs.Program("0.8 * abs(speed) - 0.1 * tanh(noise) + (1 if upright else -1)")
    trial = runner.task.trial(runner.task.for_schedule(program)[1], 0)
    each = seconds(lambda: trial.bonus(speed=1.5, noise=0.25, upright=True), 100_000)
    print(f"trial.bonus of three numbers: {1e6 * each:.2f} µs")

    # Each program pays what its constants do, so both sides simulate the same steps.
    for name, task, constants, source in (
        ("Hungry-Thirsty", rs.hungry_thirsty(), {"hungry": -0.5}, "-0.5 * hungry * (not thirsty)"),
        ("a Numba world", reach_task(), {}, "0 * abs(dx) + 0 * tanh(dy)"),
    ):
        plain, paid = (
            seconds(lambda task=task, x=x: train_on_seeds(task, x, range(128)), 1)
            for x in (constants, rs.Program(source))
        )
        print(f"{name} trains in {paid / plain:.2f} times as long under a program")


def llm(budget=40):
    """SmolLM2 with 135 million weights, left free and then held to a grammar by its server."""
    for grammar in "", servers.GRAMMAR:
        with tempfile.TemporaryDirectory() as folder, servers.smol(Path(folder), grammar) as url:
            model = {"model": "smol", "model_url": url, "goal": "Move as fast as possible."}
            try:
                result = rs.evolve(runner.task, search="llm", budget=budget, **model)
                print(f"{result.verdict.outcome}: {result.program}.", *result.notes)
            except ValueError as error:
                print(error)


if __name__ == "__main__":
    parts = {each.__name__: each for each in (hungry, reach, car, nothing, speed, llm)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("budget", nargs="?", type=int)
    arguments = parser.parse_args()
    parts[arguments.part](*filter(None, [arguments.budget]))
