"""A world that uses what a user's may, but only the `math` that every device rounds alike."""

import math

import numpy as np

import rewardsmith as rs

HEIGHTS = np.arange(48.0).reshape(6, 8) % 7 / 3
MOVES = (-1, 0, 1)


def nudged(place, output, size):
    return min(max(place + MOVES[int(output > 0.3) + int(output > 0.7)], 0), size - 1)


def reset(state, random, heights):
    state.place[0] = int(rs.uniform(random, 0, heights.shape[0]))
    state.place[-1] = 3
    state.wind = rs.normal(random, 0.1, 0.5)


def observe(state, inputs, heights):
    inputs[0] = heights[state.place[0], state.place[1]]
    inputs[1] = state.wind
    for index in range(len(state.place)):
        inputs[2 + index] = state.place[index] / 8
    if state.steps % 3 == 0:  # else it stays zero
        inputs[4] = state.grip
    if state.steps == 4:
        inputs[5] = math.inf


def step(state, outputs, random, heights):
    for axis in range(2):
        state.place[axis] = nudged(state.place[axis], outputs[axis], heights.shape[axis])
    row, column = state.place[0], state.place[1]
    state.visits[row, column] += 1
    state.wind = 0.9 * state.wind + 0.3 * rs.uniform(random, -1, 1)
    state.grip = state.grip * np.float32(0.7) + np.float32(0.1)
    state.climbed += heights[row][column] * math.sqrt(1 + state.wind**2) / state.visits[row, column]
    state.climbed += heights[row, :][0] + outputs[1:][0]
    angle = math.atan2(state.wind, row - 2) + math.atan(column) + math.tanh(state.wind)
    state.climbed += math.hypot(math.sin(angle), math.tan(row)) * math.log(2 + math.cos(angle))
    state.climbed += math.exp(state.grip)
    state.steps += 1
    state.dizzy = state.visits[row, column] > 6
    return state.dizzy


def make_task(step=step, **settings):
    fields = {
        "place": (np.int32, (2,)),
        "visits": (np.uint8, HEIGHTS.shape),
        "wind": float,
        "grip": np.float32,
        "climbed": float,
        "steps": int,
        "dizzy": bool,
    }
    return rs.WorldTask(
        rs.World(reset, observe, step, state=fields, max_steps=12, data=HEIGHTS),
        rs.NeatConfig(n_inputs=6, n_outputs=2, **settings),
        rewards={"climbed": 1.0, "steps": -0.1},
        score="climbed",
        failure="dizzy",
        episodes=2,
        generations=4,
        period=2,
    )
