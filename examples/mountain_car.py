"""Evolve a potential-based shaping reward together with a learner's settings, on mountain car.

    python examples/mountain_car.py
    rewardsmith evolve --task examples/mountain_car.py:task --search pbt --budget 10000

The idea is from Elfwing et al. (2008), doi:10.1177/1059712308092835. The
car is Gymnasium's MountainCar-v0: too weak to climb the hill, it must swing its way up. The learner
is Sarsa with tile coding and softmax actions.
"""

import copy
import math

import numba
import numpy as np

import rewardsmith as rs

LEFT, GOAL, RIGHT, TOP_SPEED = -1.2, 0.5, 0.6, 0.07
TILINGS, TILES, ACTIONS = 8, 8, 3
EPISODES, MAX_STEPS = 5, 2000  # in a generation, and in an episode


@numba.njit
def move(position, velocity, action):
    velocity += 0.001 * (action - 1) - 0.0025 * math.cos(3 * position)
    velocity = min(max(velocity, -TOP_SPEED), TOP_SPEED)
    position = min(max(position + velocity, LEFT), RIGHT)
    return position, max(velocity, 0.0) if position == LEFT else velocity


@numba.njit
def potential(position, velocity, height, speed):
    return height * (math.sin(3 * position) + 1) / 2 + speed * abs(velocity) / TOP_SPEED


@numba.njit
def look(weights, position, velocity, tiles, values):
    """Fill in the tile of each tiling that holds a state, and the value of each action there."""
    x = (position - LEFT) / (RIGHT - LEFT) * TILES
    y = (velocity + TOP_SPEED) / (2 * TOP_SPEED) * TILES
    values.fill(0)
    for tiling in range(TILINGS):
        column, row = int(x + tiling / TILINGS), int(y + 3 * tiling % TILINGS / TILINGS)
        tiles[tiling] = (tiling * (TILES + 1) + column) * (TILES + 1) + row
        for action in range(ACTIONS):
            values[action] += weights[tiles[tiling], action]


@numba.njit
def softmax_action(values, temperature, luck):
    best = max(values[0], values[1], values[2])
    left = math.exp((values[0] - best) / temperature)
    coast = math.exp((values[1] - best) / temperature)
    luck *= left + coast + math.exp((values[2] - best) / temperature)
    return (luck >= left) + (luck >= left + coast)


@numba.njit
def episode(weights, random, height, speed, alpha, gamma, temperature):
    """Learn from one episode, and return its length."""
    tiles, ahead, values = np.empty(TILINGS, np.int64), np.empty(TILINGS, np.int64), np.empty(3)
    position, velocity = -0.6 + 0.2 * random.random(), 0.0
    look(weights, position, velocity, tiles, values)
    action = softmax_action(values, temperature, random.random())
    for step in range(1, MAX_STEPS + 1):
        # A step pays -1, shaped by gamma * potential(after) - potential(before). The goal's is 0.
        error = -1 - potential(position, velocity, height, speed)
        for tile in tiles:
            error -= weights[tile, action]
        position, velocity = move(position, velocity, action)
        look(weights, position, velocity, ahead, values)
        next_action = softmax_action(values, temperature, random.random())
        if position < GOAL:
            error += gamma * (potential(position, velocity, height, speed) + values[next_action])
        for tile in tiles:
            weights[tile, action] += alpha / TILINGS * error
        if position >= GOAL:
            return step
        tiles, ahead, action = ahead, tiles, next_action
    return MAX_STEPS


class Sarsa:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.weights = np.zeros((TILINGS * (TILES + 1) ** 2, ACTIONS))

    def set_rewards(self, rewards):
        self.rewards = dict(rewards)

    def set_settings(self, settings):
        self.settings = dict(settings)

    def step(self):
        given = self.rewards | self.settings
        lengths = np.array([episode(self.weights, self.random, **given) for _ in range(EPISODES)])
        return rs.Progress(lengths.mean(), success=(lengths < MAX_STEPS).mean())

    def copy(self, seed):
        twin = copy.copy(self)
        twin.weights, twin.random = self.weights.copy(), np.random.default_rng(seed)
        return twin


task = rs.Task(
    Sarsa,
    rewards={"height": rs.Reward(0, -50, 50), "speed": rs.Reward(0, -50, 50)},
    settings={
        "alpha": 0.9,
        "gamma": 0.99,
        "temperature": rs.Reward(0.01, 0.001, 1, log=True),
    },
    generations=10,
    period=2,
    direction="min",  # the score is steps to the goal, which no shaping can flatter
)

if __name__ == "__main__":
    result = rs.evolve(task, seed=7, budget=10_000)
    verdict = result.verdict
    print(f"{verdict.outcome}: {verdict.mean:.1f} steps against {verdict.baseline_mean:.1f}")
    print(f"margin {verdict.margin:+.1f} ({verdict.low:+.1f} to {verdict.high:+.1f})")
    print({name: round(value, 3) for name, value in result.constants.items()})
