"""A learner whose usual reward lacks a term: it should go fast, either way, and is not paid to."""

import random

import rewardsmith as rs

SIGNALS = {"speed": "forwards, in m/s", "noise": "means nothing", "upright": "always 1"}


def train(trial):
    """Each generation tries some speeds, and keeps the one that was paid the most."""
    rng, speed = random.Random(trial.seed), 0.0
    for _ in range(trial.generations):
        effort, paid = trial.rewards["effort"], {}
        for each in (min(max(speed + rng.gauss(0, 0.5), -3), 3) for _ in range(4)):
            bonus = trial.bonus(speed=each, noise=rng.random(), upright=True)
            paid[each] = effort * abs(each) + bonus
        speed = max(paid, key=paid.get)
        trial.report(abs(speed))


def runner(learner=train, **options):
    usual = {"rewards": {"effort": -0.1}, "signals": SIGNALS, "generations": 8}
    return rs.Task(learner, **usual | options)


task = runner()
