"""The kernel against a plain loop that draws the same random bits, and against exact answers."""

import hashlib
import math
import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.kernels import core
from rewardsmith.tabular import Learning, Lives, greedy_walk, make_sampler

LIFE_STREAM = 0x7AB


def plain_loop(ahead, pay, ends, seed, rule, n_episodes, max_steps):
    """Learn as the documentation says, in a world without chance that starts in state 0."""
    bits = iter(
        core.random_bits(core.hash_keys(seed, LIFE_STREAM), 2 * n_episodes * (max_steps + 1))
    )
    q = np.zeros(ahead.shape)

    def choose(state):
        explores, pick = (next(bits) >> 32) / 2**32 < epsilon, (next(bits) >> 32) / 2**32
        eligible = np.flatnonzero(explores | (q[state] == q[state].max()))
        return eligible[int(pick * len(eligible))]

    epsilon = 0.3
    for episode in range(n_episodes):
        state, action = 0, choose(0)
        for _ in range(max_steps):
            arrival, ended = ahead[state, action], ends[state, action]
            following = choose(arrival) if rule == "sarsa" else q[arrival].argmax()
            future = 0.0 if ended else q[arrival, following]
            q[state, action] += 0.4 * (pay[state, action] + 0.9 * future - q[state, action])
            state, action = arrival, following if rule == "sarsa" else choose(arrival)
            if ended:
                break
        epsilon = 0.05 + (0.8 - 0.05) * math.exp(-0.2 * episode)
    return q


@given(
    seed=st.integers(0, 2**63 - 1),
    shape=st.tuples(st.integers(1, 6), st.integers(1, 7)),
    rule=st.sampled_from(["q-learning", "sarsa"]),
)
def test_the_q_table_has_the_bytes_of_the_plain_loop(seed, shape, rule):
    rng = np.random.default_rng(seed)
    ahead, pay = rng.integers(shape[0], size=shape), rng.integers(-1, 2, shape)
    ends = rng.random(shape) < 0.15
    states, actions = np.indices(shape)
    world = rs.TabularWorld(
        state=states,
        action=actions,
        next_state=ahead,
        reward=pay,
        terminated=ends,
        start=np.eye(shape[0])[0],
    )
    q = rs.train_q_learning(
        world, 15, 0.4, 0.9, 0.3, 0.8, 0.05, 0.2, seed=seed, max_steps=8, rule=rule
    )
    np.testing.assert_array_equal(q, plain_loop(ahead, pay, ends, seed, rule, 15, 8))


def steady(**settings):
    rates = {"learning_rate": 0.3, "discount_factor": 0.9}
    return Learning(**rates, epsilon=0.2, max_epsilon=0.2, min_epsilon=0.2, **settings)


@given(st.lists(st.integers(1, 100), min_size=1, max_size=12))
def test_transitions_and_starts_are_drawn_with_their_probabilities(weights):
    chances, each, n_draws = np.divide(weights, sum(weights)), np.arange(len(weights)), 100_000
    world = rs.TabularWorld(
        state=each[:, None], action=0, next_state=each, probability=chances, start=chances[::-1]
    )
    lives = Lives([make_sampler(world, np.arange(each.size**2))], [1], steady(max_steps=1), n_draws)
    counts = lives.advance(np.zeros((1, each.size**2)), 1).ravel()
    expected = n_draws * np.outer(chances[::-1], chances).ravel()
    assert np.all(abs(counts - expected) <= 5 * np.sqrt(expected) + 2)


@pytest.mark.parametrize("on_policy", [False, True])
@pytest.mark.parametrize("continuing", [False, True])
def test_a_life_depends_on_neither_its_lane_mates_nor_the_pauses(on_policy, continuing):
    table = rs.GridWorld((3, 4), slip=0.3).table
    sampler = make_sampler(table, table.terminated)
    learning = steady(max_steps=25, on_policy=on_policy, continuing=continuing, initial_spread=0.1)
    payoffs = np.random.default_rng(0).normal(size=(37, 2))
    together = Lives([sampler] * 37, range(37), learning, 3)
    tallies = np.hstack([together.advance(payoffs, count) for count in (1, 3)])
    for seed in range(37):
        alone = Lives([sampler], [seed], learning, 3)
        np.testing.assert_array_equal(alone.advance(payoffs[[seed]], 4)[0], tallies[seed])
        np.testing.assert_array_equal(alone.q[0], together.q[seed])


def test_with_the_defaults_every_seed_walks_the_optimal_eight_steps():
    world = rs.GridWorld(size=(5, 5))
    walks = [greedy_walk(world, rs.train_q_learning(world, seed=seed)) for seed in range(100)]
    assert {(len(walk) - 1, walk[-1]) for walk in walks} == {(8, 24)}


def test_q_learning_converges_to_value_iteration_on_a_slippery_map():
    world = rs.GridWorld(text="S..\n.#X\n..G", slip=0.2, pit_reward=-1)
    q = rs.train_q_learning(world, 200_000, learning_rate=0.002, min_epsilon=1)
    np.testing.assert_allclose(q, rs.value_iteration(world).q, atol=0.05)


def test_a_walled_off_goal_ends_in_an_empty_table():
    assert not rs.train_q_learning(rs.GridWorld(text="S#G"), total_episodes=5).any()


def test_a_capped_episode_still_bootstraps():
    loop = rs.TabularWorld(state=0, action=0, next_state=0, reward=1, start=[1])
    q = rs.train_q_learning(loop, 3, learning_rate=1, discount_factor=0.5, max_steps=1)
    assert q.tolist() == [[1.75]]


def test_a_seed_gives_the_recorded_bytes():
    q = rs.train_q_learning(rs.GridWorld((4, 6), slip=0.1), seed=3)
    assert hashlib.sha256(q.tobytes()).hexdigest()[:16] == "f48edf6416721ef1"


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer's signal")
def test_an_endless_training_can_be_interrupted():
    script = (
        "import signal, rewardsmith as rs; world = rs.GridWorld(text='S#G'); "
        "signal.signal(signal.SIGALRM, signal.default_int_handler); "
        "signal.setitimer(signal.ITIMER_REAL, 0.2); rs.train_q_learning(world, 10**9)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, timeout=60, check=False
    )
    assert b"KeyboardInterrupt" in done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("total_episodes", -1),
        ("total_episodes", 2.5),
        ("learning_rate", 1.5),
        ("discount_factor", math.nan),
        ("epsilon", "0.1"),
        ("min_epsilon", 1.1),
        ("decay_rate", -1),
        ("max_steps", 0),
        ("seed", -1),
        ("rule", "sarsa(0)"),
        ("world", "FrozenLake-v1"),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        rs.train_q_learning(**{"world": rs.GridWorld(), name: value})
