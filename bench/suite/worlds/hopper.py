"""A torso on one springy leg. It scores for each moment that it keeps to a commanded speed."""

from math import exp, sqrt

from numba import njit

import rewardsmith as rs

from .._learners import clip, random_search
from .._problem import Problem

DT, HORIZON = 0.04, 100
REWARDS = {
    "track_speed": 1.0,
    "forward": 0.1,
    "alive": 0.5,
    "fell": -20.0,
    "vertical_speed": -0.3,
    "pitch": -1.0,
    "pitch_rate": -0.05,
    "height": -1.0,
    "air_time": 0.5,
    "thrust": -2e-6,
    "hip_torque": -1e-4,
    "power": -5e-4,
    "leg_speed": -1e-3,
    "acceleration": -2.5e-5,
    "action_rate": -0.01,
    "leg_limit": -5.0,
    "bottomed_out": -1.0,
    "contact_force": rs.Reward(-1e-4, -1e-2, -1e-5, log=True),
    "slip": -0.1,
    "backwards": -0.1,
}


@njit
def reset(rng):
    command, z, vx = rng.uniform(0.8, 1.6), rng.uniform(1.1, 1.25), rng.uniform(-0.1, 0.3)
    return command, z, vx, 0.0, rng.uniform(-0.1, 0.1), 0.0, 0.0, 0.0, 0.0, 0.0


@njit
def observe(state):
    command, z, vx, vz, pitch, pitch_rate, _, airborne, _, _ = state
    return vx, command / 2, 3 * (z - 1), vz / 2, 2 * pitch, pitch_rate, 1.0 * (airborne < 0), 0.5


@njit
def step(state, action, rng):
    """`foot` is ahead of the hip by that much, and `airborne` is a time, or -1 in stance."""
    command, z, vx, vz, pitch, pitch_rate, foot, airborne, last_swing, last_push = state
    swing, push, twist = clip(action[0]), clip(action[1]), clip(action[2])
    length, foot_before = sqrt(z * z + foot * foot), foot
    force = thrust = torque = air_time = 0.0
    if length < 1:
        thrust, torque = 4 * push, 4 * twist
        force = max(80 * (1 - length) - 0.8 * vz + thrust, 0.0)
        air_time, airborne = max(airborne, 0.0), -1.0
    else:
        airborne = max(airborne, 0.0) + DT
    ax = (0.1 * torque * z - force * foot) / length + rng.random() - 0.5
    az = force * z / length - 9.8
    vx, vz = vx + DT * ax, vz + DT * az
    pitch_rate += DT * (torque + 0.08 * force * (pitch + foot) - pitch_rate)
    foot += -DT * vx if airborne < 0 else 0.5 * (0.15 * vx + 0.2 * swing - foot)
    z, pitch = z + DT * vz, pitch + DT * pitch_rate
    fell = z < 0.5 or abs(pitch) > 0.8
    terms = (
        exp(-4 * (vx - command) ** 2),
        vx,
        1.0,
        1.0 * fell,
        vz * vz,
        pitch * pitch,
        pitch_rate * pitch_rate,
        (z - 1) ** 2,
        air_time,
        (30 * thrust) ** 2,
        (5 * torque) ** 2,
        abs(30 * thrust * vz),
        ((foot - foot_before) / DT) ** 2,
        ax * ax + az * az,
        (swing - last_swing) ** 2 + (push - last_push) ** 2,
        max(abs(foot) - 0.5, 0.0),
        1.0 * (length < 0.65),
        max(30 * force - 500, 0.0),
        1.0 * (airborne < 0 and abs(foot) > 0.5 * z),
        1.0 * (vx < 0),
    )
    state = command, z, vx, vz, pitch, pitch_rate, foot, airborne, swing, push
    return state, terms, 100 / HORIZON * (abs(vx - command) < 0.35), fell


@njit(cache=True)
def learn(weights, rng, generations):
    return random_search(
        reset, observe, step, weights, rng, generations, HORIZON,
        n_actions=3, n_pairs=6, spread=0.15, rate=0.12,
    )  # fmt: skip


PROBLEM = Problem("hopper", REWARDS, 16, learn, n_fresh_seeds=350)
