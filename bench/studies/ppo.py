"""Thirty trainings of Stable-Baselines3's PPO on two of Gymnasium's environments, beside TPE.

    OMP_NUM_THREADS=1 python -m bench.studies.ppo    # measure what ppo.jsonl lacks

Each answer is scored against the hand-tuned rewards on fresh seeds, other ones in each repeat.
"""

import json
from itertools import islice, product
from pathlib import Path
from statistics import fmean

import rewardsmith as rs
from rewardsmith.tasks import Stream, seeds_from

from .economy.peers import Peer, train

ROWS = Path(__file__).with_suffix(".jsonl")
BUDGET, N_REPEATS, N_SCORING_SEEDS = 30, 4, 5
FIRST_SEED = 1000


def model(env, seed):
    from stable_baselines3 import PPO

    small = {"n_steps": 50, "batch_size": 200, "n_epochs": 4, "learning_rate": 3e-3}
    return PPO("MlpPolicy", env, seed=seed, device="cpu", **small)


def cart_pole():
    """The README's rewards, whose penalty for tilt is too heavy. The score is steps upright."""
    return rs.GymTask(
        "CartPole-v1",
        rewards={"alive": 1.0, "tilt": -20.0, "drift": -0.1, "speed": -0.05, "fall": -1.0},
        terms={
            "alive": lambda step: 1.0,
            "tilt": lambda step: abs(step.next_observation[2]),
            "drift": lambda step: abs(step.next_observation[0]),
            "speed": lambda step: abs(step.next_observation[1]),
            "fall": lambda step: step.terminated,
        },
        score=lambda step: 1.0,
        replace=True,
        learner=rs.GymSB3(model, steps=2400, n_envs=16),
        generations=7,
    )


def mountain_car():
    """A first guess at shaping. The score is how far right an episode gets, of at most 0.5."""
    return rs.GymTask(
        "MountainCar-v0",
        rewards={"time": -1.0, "speed": 30.0, "right": 0.5, "push": -0.1, "goal": 50.0},
        terms={
            "time": lambda step: 1.0,
            "speed": lambda step: abs(step.next_observation[1]),
            "right": lambda step: step.next_observation[0],
            "push": lambda step: step.action != 1,
            "goal": lambda step: step.terminated,
        },
        score=lambda step: step.next_observation[0],
        score_over="max",
        replace=True,
        learner=rs.GymSB3(model, steps=3200, n_envs=16),
        generations=8,
    )


TASKS = {"CartPole": cart_pole, "MountainCar": mountain_car}


def read():
    return [json.loads(line) for line in ROWS.read_text().splitlines()] if ROWS.exists() else []


def measure(task, seed):
    result = rs.evolve(task, budget=BUDGET, seed=seed, workers=1)
    ((_, peer),) = Peer(1, run_off=False).answers(task, seed, [BUDGET])
    fresh = list(islice(seeds_from(Stream.COMPARE, seed), N_SCORING_SEEDS))
    answers = {"baseline": {}, "ours": result.controller, "TPE": peer}
    scores = {name: round(fmean(train(task, each, fresh)), 4) for name, each in answers.items()}
    return scores | {"recommended": result.verdict.recommended}


if __name__ == "__main__":
    done = {(row["task"], row["repeat"]) for row in read()}
    for repeat, name in product(range(N_REPEATS), TASKS):
        if (name, repeat) not in done:
            row = {"task": name, "repeat": repeat} | measure(TASKS[name](), FIRST_SEED + repeat)
            with ROWS.open("a") as file:
                print(json.dumps(row), file=file)
