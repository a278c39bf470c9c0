"""An arm of two links. It scores for each moment that its tip rests on the target."""

from math import cos, sin, sqrt

from numba import njit

import rewardsmith as rs

from .._learners import clip, policy_gradient
from .._problem import Problem

DT, HORIZON = 0.1, 30
REWARDS = {
    "distance": -1.0,
    "near": 0.5,
    "progress": rs.Reward(2.0, 0.2, 20.0, log=True),
    "control": -0.1,
    "joint_speed": -0.01,
    "action_rate": -0.005,
    "joint_limit": -2.0,
    "tip_speed": -0.02,
}


@njit
def tip(shoulder, elbow):
    """Return the positions of the tip and of the elbow."""
    x, y = 0.5 * cos(shoulder), 0.5 * sin(shoulder)
    return x + 0.5 * cos(shoulder + elbow), y + 0.5 * sin(shoulder + elbow), x, y


@njit
def reset(rng):
    target = tip(rng.uniform(-0.8, 0.8), rng.uniform(0.9, 2.1))[:2]
    return target, tip(0.0, 1.5), (0.0, 1.5, 0.0, 0.0), (0.0, 0.0)


@njit
def observe(state):
    """The error is given as the turn that it asks of each joint."""
    (goal_x, goal_y), (x, y, elbow_x, elbow_y), (_, _, shoulder_rate, elbow_rate), _ = state
    dx, dy = goal_x - x, goal_y - y
    about_shoulder, about_elbow = x * dy - y * dx, (x - elbow_x) * dy - (y - elbow_y) * dx
    return 5 * about_shoulder, 8 * about_elbow, shoulder_rate, elbow_rate, 0.3


@njit
def step(state, action, rng):
    (goal_x, goal_y), (x0, y0, _, _), (shoulder, elbow, shoulder_rate, elbow_rate), last = state
    first, second = clip(action[0]), clip(action[1])
    shoulder_rate += DT * (4 * first - second - 1.5 * shoulder_rate)
    elbow_rate += DT * (6 * second - first - 1.5 * elbow_rate)
    shoulder, elbow = shoulder + DT * shoulder_rate, elbow + DT * elbow_rate
    is_at_limit = not 0.1 < elbow < 2.8
    if is_at_limit:
        elbow, elbow_rate = clip(elbow, 0.1, 2.8), 0.0
    joints = x, y, _, _ = tip(shoulder, elbow)
    distance = sqrt((goal_x - x) ** 2 + (goal_y - y) ** 2)
    tip_speed = sqrt((x - x0) ** 2 + (y - y0) ** 2) / DT
    terms = (
        distance,
        1 / (1 + 100 * distance**2),
        sqrt((goal_x - x0) ** 2 + (goal_y - y0) ** 2) - distance,
        action[0] ** 2 + action[1] ** 2,  # before clipping, as in Gymnasium's Reacher
        shoulder_rate**2 + elbow_rate**2,
        (first - last[0]) ** 2 + (second - last[1]) ** 2,
        1.0 * is_at_limit,
        tip_speed,
    )
    state = (goal_x, goal_y), joints, (shoulder, elbow, shoulder_rate, elbow_rate), (first, second)
    return state, terms, 100 / HORIZON * (distance < 0.06 and tip_speed < 0.2), False


@njit(cache=True)
def learn(weights, rng, generations):
    return policy_gradient(
        reset, observe, step, weights, rng, generations, HORIZON,
        n_actions=2, n_updates=7, rate=0.8, entropy=0.05,
    )  # fmt: skip


PROBLEM = Problem("reacher", REWARDS, 12, learn, n_fresh_seeds=400)
