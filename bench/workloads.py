"""Work that an earlier release can do too, since it uses public names alone.

    python bench/workloads.py NAME

It prints where rewardsmith is, and then a rate for each line of input: work per processor second.
"""

import dataclasses
import inspect
import math
import runpy
import sys
import time
from pathlib import Path

import numpy as np

import rewardsmith as rs

EXAMPLES = Path(__file__).parents[1] / "examples"
TRAIL = 40


def search(level):
    return lambda: rs.evolve(rs.skyline(level), seed=100, budget=300, workers=1).ticks


def comparison(task, rewards, n_seeds):
    def compare():
        rs.compare(task, rewards, seeds=n_seeds, seed=100, workers=1)
        return 2 * n_seeds

    return compare


def world_comparison(world, neat, rewards, **options):
    # The default of this setting differs between releases, which would then do different work.
    neat = dataclasses.replace(neat, compatibility_weight_coefficient=0.5)
    first, last = next(iter(rewards)), next(reversed(rewards))
    task = rs.WorldTask(world, neat, rewards=rewards, score=first, **options)
    return comparison(task, {last: 2 * rewards[last]}, 24)


def cart_pole():
    example = runpy.run_path(str(EXAMPLES / "numba_cartpole.py"))
    rewards = {"alive": 1.0, "tilt": -2.0, "drift": -0.2}
    return world_comparison(
        example["world"], example["task"].neat, rewards, episodes=4, generations=10
    )


def rover(has_trail):
    """A rover steers to one beacon after another. Reading a trail stops it from vectorising."""

    def reset(state, random):
        state.heading = rs.uniform(random, -math.pi, math.pi)
        state.x, state.y = rs.uniform(random, -5, 5), rs.uniform(random, -5, 5)

    def observe(state, inputs):
        bearing = math.atan2(-state.y, -state.x) - state.heading
        inputs[0], inputs[1] = math.sin(bearing), math.cos(bearing)
        inputs[2] = math.hypot(state.x, state.y)

    def step(state, outputs, random):
        state.heading += outputs[0] - 0.5
        state.x += 0.2 * outputs[1] * math.cos(state.heading)
        state.y += 0.2 * outputs[1] * math.sin(state.heading)
        state.fuel += outputs[1] ** 2
        if has_trail:
            state.trail[int(abs(state.x)) % TRAIL] += 1
        if math.hypot(state.x, state.y) < 0.5:
            state.beacons += 1
            state.x, state.y = rs.uniform(random, -5, 5), rs.uniform(random, -5, 5)
        return False

    fields = dict.fromkeys(["x", "y", "heading", "fuel", "beacons"], float)
    fields["trail"] = np.int32, TRAIL if has_trail else 1
    world = rs.World(reset, observe, step, state=fields, max_steps=300)
    neat = rs.NeatConfig(n_inputs=3, n_outputs=2)
    return world_comparison(world, neat, {"beacons": 1.0, "fuel": -0.001}, generations=10)


def gymnasium_training(name, terms, seeds, **options):
    """Trainings with three terms and a score, each a function of the step."""
    rewards = dict.fromkeys(terms, 0.0) | {"own": 1.0}
    terms = terms | {"own": lambda step: step.reward}
    n_steps = []

    class Counting(rs.GymTask):
        def train_in_env(self, trial):
            super().train_in_env(trial)
            n_steps.append(trial.ticks)

    task = Counting(name, rewards=rewards, terms=terms, score=terms["own"], **options)

    def train():
        for seed in seeds:
            rs.train(task, seed=seed)
        return sum(n_steps[-len(seeds) :])

    return train


def mountain_car():
    terms = {
        "height": lambda step: step.next_observation[0],
        "speed": lambda step: abs(step.next_observation[1]),
    }
    return gymnasium_training("MountainCarContinuous-v0", terms, [100], generations=1)


def pole(episodes, on_arrays):
    """The release has no array terms, so it is given the faster kind for one step."""
    on_arrays &= "vectorized" in inspect.signature(rs.GymTask).parameters
    tilt, drift = ((..., 2), (..., 0)) if on_arrays else (2, 0)
    terms = {
        "tilt": lambda step: abs(step.next_observation[tilt]),
        "drift": lambda step: abs(step.next_observation[drift]),
    }
    options = {"learner": rs.GymNeat(episodes=episodes)} | (
        {"vectorized": True} if on_arrays else {}
    )
    return gymnasium_training(
        "CartPole-v1", terms, range(100, 100 + max(4 // episodes, 1)), generations=10, **options
    )


WORKLOADS = {
    "search": lambda: search("generated:4"),
    "compare": lambda: comparison(rs.skyline("generated:2"), {"death_penalty": 100}, 40),
    "cart-pole": cart_pole,
    "rover": lambda: rover(has_trail=False),
    "rover with a trail": lambda: rover(has_trail=True),
    "MountainCarContinuous": mountain_car,
    "CartPole, terms for one step": lambda: pole(1, on_arrays=False),
    "CartPole, array terms": lambda: pole(1, on_arrays=True),
    "CartPole, array terms, 8 episodes": lambda: pole(8, on_arrays=True),
}

if __name__ == "__main__":
    work = WORKLOADS[sys.argv[1]]()
    print(rs.__file__, flush=True)
    for _ in sys.stdin:
        start = time.process_time()
        print(work() / (time.process_time() - start), flush=True)
