"""A car on a winding track. It scores the distance that it covers, halved by a crash."""

from math import cos, sin

from numba import njit

import rewardsmith as rs

from .._learners import clip, cross_entropy
from .._problem import Problem

DT, HORIZON = 0.15, 70
HALF_WIDTH, GRIP = 3.0, 7.0
REWARDS = {
    "progress": 1.0,
    "speed": 0.02,
    "alive": 0.1,
    "crashed": -100.0,
    "off_centre": -1.5,
    "heading": -1.0,
    "kerb": -0.5,
    "skid": rs.Reward(0.0, -1.0, 0.0),
    "steering": -0.1,
    "steering_rate": -0.2,
    "throttle": -0.01,
    "brake": -0.05,
    "lateral_g": -0.02,
    "stalled": -1.0,
    "jerk": -1e-4,
}


@njit
def curvature(distance):
    """Bends to the left and right in turn, with a straight between them."""
    wave = 4 * abs(distance / 110 % 1 - 0.5) - 1
    return 0.07 * wave * abs(wave)


@njit
def reset(rng):
    return rng.uniform(0, 110), rng.uniform(-1, 1), rng.uniform(-0.1, 0.1), 4.0, 0.0, 0.0, 0.0


@njit
def observe(state):
    distance, offset, heading, speed, _, _, _ = state
    here, ahead = 15 * curvature(distance + 2), 15 * curvature(distance + 14)
    return offset / HALF_WIDTH, 3 * heading, speed / 10 - 1, here, abs(ahead), 0.5


@njit
def step(state, action, rng):
    distance, offset, heading, speed, last_steer, last_push, covered = state
    steer, pedal = clip(action[0]), clip(action[1])
    asked = 0.1 * steer * speed * speed
    lateral = clip(asked, -GRIP, GRIP)
    push = (4 if pedal > 0 else 7) * pedal + 1 - 0.1 * speed - 0.1 * abs(asked - lateral)
    progress = DT * speed * cos(heading)
    heading += DT * lateral / speed - curvature(distance) * progress + 0.04 * (rng.random() - 0.5)
    offset += DT * speed * sin(heading)
    speed = max(speed + DT * push, 0.5)
    crashed = abs(offset) > HALF_WIDTH
    terms = (
        progress,
        speed,
        1.0,
        1.0 * crashed,
        offset * offset,
        abs(heading),
        1.0 * (abs(offset) > 0.8 * HALF_WIDTH),
        abs(asked - lateral),
        steer * steer,
        (steer - last_steer) ** 2,
        max(pedal, 0.0),
        max(-pedal, 0.0),
        lateral * lateral,
        1.0 * (speed < 1),
        ((push - last_push) / DT) ** 2,
    )
    covered += progress
    state = distance + progress, offset, heading, speed, steer, push, covered
    return state, terms, progress - crashed * covered / 2, crashed


@njit(cache=True)
def learn(weights, rng, generations):
    return cross_entropy(
        reset, observe, step, weights, rng, generations, HORIZON,
        n_actions=2, population=32, spread=0.7,
    )  # fmt: skip


PROBLEM = Problem("car", REWARDS, 14, learn, n_fresh_seeds=450)
