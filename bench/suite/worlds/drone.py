"""A drone in a plane, with a load and in wind. It scores for each moment near its waypoint."""

from math import cos, sin, sqrt

from numba import njit

import rewardsmith as rs

from .._learners import clip, policy_gradient
from .._problem import Problem

DT, HORIZON = 0.1, 40
REWARDS = {
    "distance": -1.0,
    "close": 0.5,
    "altitude": -0.2,
    "progress": 1.0,
    "alive": 1.0,
    "crashed": -5.0,
    "speed": -0.05,
    "climb_rate": -0.02,
    "tilt": rs.Reward(-0.5, -5.0, -0.05, log=True),
    "spin": -0.01,
    "effort": -0.1,
    "action_rate": -0.01,
    "saturated": -0.02,
    "power": -2e-4,
    "acceleration": -1e-4,
    "near_ground": -0.2,
    "tipping": -0.5,
}


@njit
def reset(rng):
    conditions = rng.uniform(-0.3, 0.3), rng.uniform(0.97, 1.03)
    return (rng.uniform(-1, 1), rng.uniform(-0.8, 0.8), 0.0, 0.0, 0.0, 0.0), conditions, (0.0, 0.0)


@njit
def observe(state):
    x, z, vx, vz, tilt, spin = state[0]
    return 1.5 * x, 1.5 * z, vx, vz, 3 * tilt, spin / 2, 0.3


@njit
def step(state, action, rng):
    """The waypoint is at the origin. The actions are the thrust, and the tilt to hold."""
    (x, z, vx, vz, tilt, spin), (wind, mass), (last_lift, last_roll) = state
    lift, roll = clip(action[0]), clip(action[1])
    before, thrust = sqrt(x * x + z * z), 9.8 + 4 * lift
    spin += DT * (40 * (0.5 * roll - tilt) - 8 * spin)
    tilt += DT * spin
    ax = thrust * sin(tilt) / mass + wind + rng.random() - 0.5 - 0.5 * vx
    az = thrust * cos(tilt) / mass - 9.8 - 0.5 * vz
    vx, vz = vx + DT * ax, vz + DT * az
    x, z = x + DT * vx, z + DT * vz
    distance = sqrt(x * x + z * z)
    crashed = z < -2 or distance > 3
    terms = (
        distance,
        1 / (1 + 25 * distance**2),
        abs(z),
        before - distance,
        1.0,
        1.0 * crashed,
        vx * vx + vz * vz,
        abs(vz),
        tilt * tilt,
        spin * spin,
        action[0] ** 2 + action[1] ** 2,  # before clipping
        (lift - last_lift) ** 2 + (roll - last_roll) ** 2,
        1.0 * (max(abs(lift), abs(roll)) == 1),
        thrust * thrust,
        ax * ax + az * az,
        1.0 * (z < -1.5),
        1.0 * (abs(tilt) > 0.45),
    )
    state = (x, z, vx, vz, tilt, spin), (wind, mass), (lift, roll)
    return state, terms, 100 / HORIZON * (distance < 0.2), crashed


@njit(cache=True)
def learn(weights, rng, generations):
    return policy_gradient(
        reset, observe, step, weights, rng, generations, HORIZON,
        n_actions=2, n_updates=5, rate=0.3, entropy=0.1,
    )  # fmt: skip


PROBLEM = Problem("drone", REWARDS, 12, learn, n_fresh_seeds=1200)
