"""A cart whose pole starts hanging down. It scores for each moment that the pole is balanced."""

from math import cos, pi, sin

from numba import njit

import rewardsmith as rs

from .._learners import clip, random_search
from .._problem import Problem

DT, HORIZON = 0.06, 100
RAIL = 3.0
REWARDS = {
    "height": 1.0,
    "upright": 0.5,
    "energy": rs.Reward(-0.1, -3.0, -0.01, log=True),
    "alive": 1.0,
    "hit_end": -50.0,
    "off_centre": -0.1,
    "cart_speed": -0.01,
    "pole_speed": -0.03,
    "force": -1e-3,
    "force_change": -1e-4,
}


@njit
def reset(rng):
    angle = pi + rng.uniform(-0.5, 0.5)
    return rng.uniform(-0.3, 0.3), 0.0, angle, sin(angle), cos(angle), rng.uniform(-0.5, 0.5), 0.0


@njit
def observe(state):
    x, v, _, across, up, spin, _ = state
    near_top, energy = max(up, 0.0) ** 2, spin * spin / 20 + up - 1
    balancing = 4 * near_top * across, near_top * spin, near_top * x / 3, near_top * v / 2
    return (*balancing, (1 - near_top) * x / 3, (1 - near_top) * v / 3, spin * up * energy / 3)


@njit
def step(state, action, rng):
    """The angle is 0 at the top, and the cart's acceleration follows the force."""
    x, v, angle, across, up, spin, last_force = state
    force = 10 * clip(action[0])
    push = force + 2 * (rng.random() - 0.5)
    spin += DT * (10 * across - push * up - 0.05 * spin)
    v += DT * push
    x, angle = x + DT * v, angle + DT * spin
    across, up, hit_end = sin(angle), cos(angle), abs(x) > RAIL
    terms = (
        up,
        1.0 * (up > 0.8),
        abs(spin * spin / 20 + up - 1),
        1.0,
        1.0 * hit_end,
        x * x,
        v * v,
        spin * spin,
        force * force,
        (force - last_force) ** 2,
    )
    points = 100 / HORIZON * (up > 0.95 and abs(spin) < 1.5)
    return (x, v, angle, across, up, spin, force), terms, points, hit_end


@njit(cache=True)
def learn(weights, rng, generations):
    return random_search(
        reset, observe, step, weights, rng, generations, HORIZON,
        n_actions=1, n_pairs=8, spread=0.3, rate=0.3,
    )  # fmt: skip


PROBLEM = Problem("swing_up", REWARDS, 15, learn, n_fresh_seeds=250)
