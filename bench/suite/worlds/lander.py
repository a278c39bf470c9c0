"""A lander in gusts. It scores for a soft, upright touchdown near the pad, with fuel to spare."""

from math import cos, sin, sqrt

from numba import njit

import rewardsmith as rs

from .._learners import clip, cross_entropy
from .._problem import Problem

DT, HORIZON = 0.15, 60
REWARDS = {
    "approach": 10.0,
    "speed": -0.5,
    "tilt": -0.5,
    "spin": -0.05,
    "main_engine": -0.1,
    "side_engine": -0.03,
    "throttle_change": -0.01,
    "time": -0.02,
    "landed": 50.0,
    "on_pad": 20.0,
    "crashed": -100.0,
    "flew_away": -150.0,
    "impact": rs.Reward(0.0, -40.0, 0.0),
}


@njit
def reset(rng):
    x, vx, angle = rng.uniform(-2, 2), rng.uniform(-0.4, 0.4), rng.uniform(-0.2, 0.2)
    return x, 3.0, vx, -0.3, angle, 0.0, 0.0


@njit
def observe(state):
    x, y, vx, vy, angle, spin, _ = state
    return x / 2, y / 3, vx, vy, 2 * angle, 2 * spin, 0.5


@njit
def step(state, action, rng):
    x, y, vx, vy, angle, spin, last_main = state
    main, side = (1 + clip(action[0])) / 2, clip(action[1])
    before = sqrt(x * x + y * y)
    vx += DT * (-2 * main * sin(angle) + rng.random() - 0.5)
    vy += DT * (2 * main * cos(angle) - 1.1)
    spin += DT * (2 * side - 1.5 * spin - angle)
    x, y, angle = x + DT * vx, y + DT * vy, angle + DT * spin
    speed = sqrt(vx * vx + vy * vy)
    is_down, flew_away = y <= 0, abs(x) > 4 or y > 5
    landed = is_down and speed < 0.9 and abs(angle) < 0.35
    terms = (
        before - sqrt(x * x + y * y),
        speed,
        abs(angle),
        spin * spin,
        main,
        abs(side),
        (main - last_main) ** 2,
        1.0,
        1.0 * landed,
        1.0 * (landed and abs(x) < 0.5),
        1.0 * (is_down and not landed),
        1.0 * flew_away,
        speed * is_down,
    )
    points = 100 * landed / (1 + x * x)
    return (x, y, vx, vy, angle, spin, main), terms, points, is_down or flew_away


@njit(cache=True)
def learn(weights, rng, generations):
    return cross_entropy(
        reset, observe, step, weights, rng, generations, HORIZON,
        n_actions=2, population=64, spread=0.7,
    )  # fmt: skip


PROBLEM = Problem("lander", REWARDS, 15, learn, n_fresh_seeds=700)
