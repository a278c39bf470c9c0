"""A cart-pole as three plain functions, which Numba compiles into the native rollout.

The equations are Barto, Sutton and Anderson's (1983), with the constants of Gymnasium's CartPole.

    rewardsmith evolve --task examples/numba_cartpole.py:task --budget 400
"""

import math

import rewardsmith as rs

GRAVITY, MASS, POLE_MASS, HALF_LENGTH, FORCE, SECONDS = 9.8, 1.1, 0.1, 0.5, 10.0, 0.02
TRACK, MAX_ANGLE = 2.4, math.radians(12)


def reset(state, random):
    state.x = rs.uniform(random, -0.05, 0.05)
    state.speed = rs.uniform(random, -0.05, 0.05)
    state.angle = rs.uniform(random, -0.05, 0.05)
    state.spin = rs.uniform(random, -0.05, 0.05)


def observe(state, inputs):
    inputs[0] = state.x
    inputs[1] = state.speed
    inputs[2] = state.angle
    inputs[3] = state.spin


def step(state, outputs, random):
    sin, cos = math.sin(state.angle), math.cos(state.angle)
    force = FORCE if outputs[0] > 0.5 else -FORCE
    push = (force + POLE_MASS * HALF_LENGTH * state.spin**2 * sin) / MASS
    turn = (GRAVITY * sin - cos * push) / (HALF_LENGTH * (4 / 3 - POLE_MASS * cos**2 / MASS))
    state.x += SECONDS * state.speed
    state.speed += SECONDS * (push - POLE_MASS * HALF_LENGTH * turn * cos / MASS)
    state.angle += SECONDS * state.spin
    state.spin += SECONDS * turn

    state.alive += 1  # the rewards weigh these totals when the episode ends
    state.tilt += abs(state.angle)
    state.drift += abs(state.x)
    return abs(state.x) > TRACK or abs(state.angle) > MAX_ANGLE


fields = dict.fromkeys(["x", "speed", "angle", "spin", "alive", "tilt", "drift"], float)
world = rs.World(reset, observe, step, state=fields, max_steps=500)
task = rs.WorldTask(
    world,
    rs.NeatConfig(n_inputs=4, n_outputs=1, population=30, target_species=3),
    rewards={"alive": 1.0, "tilt": -2.0, "drift": -0.2},
    score="alive",
    episodes=4,
    generations=10,
    period=2,
)

if __name__ == "__main__":
    result = rs.evolve(task, seed=7, budget=400)
    print(result.verdict)
    print(rs.train(task, result.controller, seed=1).play(seed=0)[-1])
