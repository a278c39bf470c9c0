"""A slippery maze with a key, a door, coins and lava. It scores for reaching the exit."""

from numba import njit

from .._learners import q_learning
from .._problem import Problem
from ._grid import WALL, heading, parse

MAP, WIDTH = parse("""
    #############
    #S....#....c#
    #..~..#..~..#
    #.....D..~..#
    #.##..#..~..#
    #..~..#.....#
    #c.~.~#~~.#.#
    #....K#...#E#
    #############
""")
START, KEY, DOOR, EXIT = (MAP.tolist().index(ord(each)) for each in "SKDE")
LAVA, COIN = ord("~"), ord("c")
HORIZON = 80
REWARDS = {
    "exit": 10.0,
    "key": 2.0,
    "door": 1.0,
    "coin": 0.03,
    "lava": -1.0,
    "step": -0.03,
    "bump": -0.05,
}


@njit
def reset(rng):
    return START, 0


@njit
def observe(state):
    cell, stage = state
    return 3 * cell + stage


@njit
def step(state, action, rng):
    """The stage is 1 with the key, and 2 once the door is open. Coins grow back at once."""
    cell, stage = state
    ahead = cell + heading(action, WIDTH, 0.05, rng)
    bumped = MAP[ahead] == WALL or (ahead == DOOR and stage == 0)
    cell = cell if bumped else ahead
    took_key, opened = cell == KEY and stage == 0, cell == DOOR and stage == 1
    paid, burned, left = MAP[cell] == COIN and not bumped, MAP[cell] == LAVA, cell == EXIT
    terms = 1.0 * left, 1.0 * took_key, 1.0 * opened, 1.0 * paid, 1.0 * burned, 1.0, 1.0 * bumped
    return (cell, stage + took_key + opened), terms, 100.0 * left, left or burned


@njit(cache=True)
def learn(weights, rng, generations):
    return q_learning(
        reset, observe, step, weights, rng, generations, HORIZON,
        n_rows=3 * len(MAP), n_episodes=60,
    )  # fmt: skip


PROBLEM = Problem("keys", REWARDS, 16, learn, n_fresh_seeds=600)
