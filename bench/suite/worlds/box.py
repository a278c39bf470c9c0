"""A slippery room with a box to push, which a wall can trap. It scores for a box on the goal."""

from numba import njit

from .._learners import q_learning
from .._problem import Problem
from ._grid import WALL, heading, parse

MAP, WIDTH = parse("""
    ###########
    #S........#
    #.........#
    #..B..#...#
    #.....#.G.#
    #.....#...#
    #.........#
    #.........#
    #.........#
    ###########
""")
START, BOX, GOAL = (MAP.tolist().index(ord(each)) for each in "SBG")
HEIGHT, HORIZON = len(MAP) // WIDTH, 60
REWARDS = {
    "delivered": 10.0,
    "box_closer": 0.1,
    "pushed": 0.05,
    "trapped": -2.0,
    "step": -0.03,
    "bump": -0.01,
}


@njit
def to_goal(cell):
    return abs(cell // WIDTH - GOAL // WIDTH) + abs(cell % WIDTH - GOAL % WIDTH)


@njit
def reset(rng):
    return START, BOX


@njit
def observe(state):
    return state[0] * len(MAP) + state[1]


@njit
def step(state, action, rng):
    cell, box = state
    move = heading(action, WIDTH, 0.1, rng)
    at_box = cell + move == box
    bumped = MAP[(box if at_box else cell) + move] == WALL
    pushed = at_box and not bumped
    moved = box + move * pushed
    trapped = not (1 < moved % WIDTH < WIDTH - 2 and 1 < moved // WIDTH < HEIGHT - 2)
    terms = (
        1.0 * (moved == GOAL),
        1.0 * (to_goal(box) - to_goal(moved)),
        1.0 * pushed,
        1.0 * trapped,
        1.0,
        1.0 * bumped,
    )
    state = cell if bumped else cell + move, moved
    return state, terms, 100.0 * (moved == GOAL), moved == GOAL or trapped


@njit(cache=True)
def learn(weights, rng, generations):
    return q_learning(
        reset, observe, step, weights, rng, generations, HORIZON,
        n_rows=len(MAP) ** 2, n_episodes=80,
    )  # fmt: skip


PROBLEM = Problem("box", REWARDS, 15, learn, n_fresh_seeds=550)
