"""The tabular kernel against the loop that textbooks give, in NumPy and compiled by Numba."""
# ruff: noqa: NPY002  (in Numba, these functions are the usual generator)

import math

import numba
import numpy as np
import pytest

import rewardsmith as rs
from bench.conftest import ONE_CORE, core_seconds
from bench.studies.hungry_thirsty import BEST_IN_THE_PAPER
from rewardsmith.envs.hungry_thirsty import LAYOUTS, hungry_thirsty_world

pytestmark = ONE_CORE

LIFE = 75_000


def textbook_grid(seed, n_episodes, side=5):
    """Train with the defaults of `train_q_learning`, in plain Python over a NumPy table."""
    rng = np.random.default_rng(seed)
    q = np.zeros((side * side, 4))
    epsilon = 0.9
    for episode in range(n_episodes):
        row = column = state = 0
        done = False
        while not done:
            action = int(rng.integers(4) if rng.random() < epsilon else np.argmax(q[state]))
            row = min(max(row + (action == 1) - (action == 0), 0), side - 1)
            column = min(max(column + (action == 3) - (action == 2), 0), side - 1)
            arrival = row * side + column
            done = arrival == side * side - 1
            q[state, action] += 0.1 * (done + 0.99 * np.max(q[arrival]) - q[state, action])
            state = arrival
        epsilon = 0.01 + 0.99 * math.exp(-0.005 * episode)
    return q


@numba.njit
def textbook_life(ahead, food, water, rewards, seed):
    """Live once in Hungry-Thirsty. Scanning rows by hand doubles its speed over `np.max`."""
    np.random.seed(seed)
    q = np.random.uniform(-0.001, 0.001, (144, 6))
    cell, fed, quenched, fitness = np.random.randint(36), 0, 0, 0
    for _ in range(LIFE):
        status = 2 * fed + quenched
        state = status * 36 + cell
        fitness += fed
        if np.random.random() < 0.01:
            action = np.random.randint(6)
        else:
            action, best = 0, q[state, 0]
            for other in range(1, 6):
                if q[state, other] > best:
                    action, best = other, q[state, other]
        fed = int(action == 4 and cell == food and quenched == 1)
        if action < 4 and np.random.random() < 0.9:
            cell = ahead[cell, action]
        if action == 5 and cell == water:
            quenched = 1
        elif quenched and np.random.random() < 0.1:
            quenched = 0
        arrival = (2 * fed + quenched) * 36 + cell
        best = q[arrival, 0]
        for other in range(1, 6):
            best = max(best, q[arrival, other])
        q[state, action] += 0.5 * (rewards[status] + 0.99 * best - q[state, action])
    return fitness


def textbook_lives(n_lives):
    world = hungry_thirsty_world(*LAYOUTS[0])
    moves = (world.state < 36) & (world.action < 4) & (world.probability > 0.5)
    ahead = world.next_state[moves].reshape(36, 4)
    rewards = np.array(list(BEST_IN_THE_PAPER.values()))
    return [
        textbook_life(ahead, *(6 * y + x for y, x in LAYOUTS[seed % 12]), rewards, seed)
        for seed in range(n_lives)
    ]


@pytest.mark.parametrize(("n_episodes", "n_seeds", "target"), [(500, 10, 200), (20_000, 1, 250)])
def test_train_q_learning_against_numpy(benchmark, ratio, n_episodes, n_seeds, target):
    world, seeds = rs.GridWorld(), range(100, 100 + n_seeds)
    for q in textbook_grid(0, n_episodes), rs.train_q_learning(world, n_episodes, seed=0):
        assert q[0].max() == pytest.approx(0.99**7, abs=0.01)
    peer = core_seconds(lambda: [textbook_grid(seed, n_episodes) for seed in seeds])
    benchmark(lambda: [rs.train_q_learning(world, n_episodes, seed=seed) for seed in seeds])
    ratio(
        n_seeds / benchmark.stats["min"],
        n_seeds / peer,
        unit="trainings/s",
        target=target,
        work=f"`rs.train_q_learning`, {n_episodes:,} episodes in a 5 × 5 world",
        against="the textbook NumPy loop",
    )


@pytest.mark.parametrize("budget", [1000, 10_000])
def test_a_whole_search_against_numba(benchmark, ratio, budget):
    n_lives = 360
    assert np.mean(textbook_lives(n_lives)) == pytest.approx(7700, rel=0.15)
    peer_seconds = []  # taken in turns with ours, so that both meet the same load
    result = benchmark.pedantic(
        lambda: rs.evolve(rs.hungry_thirsty(), budget=budget, workers=1),
        setup=lambda: peer_seconds.append(core_seconds(lambda: textbook_lives(n_lives), 1)),
        rounds=5,
    )
    peer = n_lives * LIFE / min(peer_seconds)
    assert result.verdict.outcome == "better"
    ratio(
        result.ticks / benchmark.stats["min"],
        peer,
        unit="steps/s",
        target=2.5,
        work=f"a whole Hungry-Thirsty search of {budget:,} trainings",
        against="that loop compiled by Numba",
    )


def test_a_million_cells(benchmark, rate):
    def train_and_solve():
        world = rs.GridWorld((1000, 1000))
        return rs.train_q_learning(world), rs.value_iteration(world)

    q, solution = benchmark.pedantic(train_and_solve, rounds=1)
    assert q.shape == (1_000_000, 4)
    assert solution.values[0] == pytest.approx(0.99**1997, rel=1e-9, abs=0)
    rate(benchmark.stats["min"], "s", work="a 1,000 × 1,000 grid: built, trained on and solved")
