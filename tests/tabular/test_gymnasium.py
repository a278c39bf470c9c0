"""Gymnasium environments that have a transition table."""

import runpy

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.spaces import Discrete
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit, TransformReward

import rewardsmith as rs


class Chain(gymnasium.Env):
    """Four states in a row, each step paying 1. It starts in 0 or 1, and only `reset` says so."""

    observation_space, action_space = Discrete(4), Discrete(1)

    def __init__(self):
        self.P = [[[(1.0, (state + 1) % 4, 1.0, state == 3)]] for state in range(4)]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return int(self.np_random.random() < 0.25), {}


def test_termination_stops_the_bootstrap_and_truncation_does_not():
    settings = {"learning_rate": 1, "discount_factor": 0.5}
    assert rs.train_q_learning(Chain(), **settings).ravel().tolist() == [1.875, 1.75, 1.5, 1]
    limited = rs.train_q_learning(TimeLimit(Chain(), 1), **settings)
    assert limited.ravel().tolist() == [1.5, 1, 0, 0]


def test_an_unpublished_start_distribution_is_measured():
    assert rs.as_table(Chain()).start == pytest.approx([0.75, 0.25, 0, 0], abs=0.02)


def test_taxi_is_learned_from_all_of_its_starts():
    env = gymnasium.make(next(name for name in gymnasium.registry if name.startswith("Taxi")))
    assert rs.as_table(env).time_limit == 200
    q, exact = (
        rs.train_q_learning(env, 30_000, learning_rate=1, min_epsilon=0.3),
        rs.value_iteration(env),
    )
    for seed in range(20):
        (state, _), total, weight, ended = env.reset(seed=seed), 0.0, 1.0, False
        expected = exact.values[state]
        while not ended:
            state, reward, terminated, truncated, _ = env.step(int(q[state].argmax()))
            total, weight, ended = total + weight * reward, weight * 0.99, terminated or truncated
        assert total == pytest.approx(expected)


def test_on_the_cliff_sarsa_keeps_further_from_the_edge_than_q_learning():
    env, beside_the_cliff, right = gymnasium.make("CliffWalking-v1"), slice(25, 35), 1
    settings = {"total_episodes": 5000, "min_epsilon": 0.1, "discount_factor": 1}
    bold = rs.train_q_learning(env, **settings)
    careful = rs.train_q_learning(env, **settings, rule="sarsa")
    assert bold[36].max() == pytest.approx(-13)
    assert np.all(bold[beside_the_cliff].argmax(axis=1) == right)
    assert careful[24].argmax() == 0  # up, and away


def test_the_example_learns_frozen_lake(pytestconfig):
    example = runpy.run_path(pytestconfig.rootpath / "examples/frozen_lake.py")
    assert example["q"][0].max() == pytest.approx(example["solution"].values[0], abs=0.02)


def test_an_environment_that_its_table_does_not_describe_is_refused():
    with pytest.raises(ValueError, match="no transition table"):
        rs.train_q_learning(gymnasium.make("CartPole-v1"))
    with pytest.raises(ValueError, match="TransformReward"):
        rs.train_q_learning(TransformReward(Chain(), abs))
    torn = Chain()
    torn.P.pop()
    with pytest.raises(ValueError, match="for each state and action"):
        rs.train_q_learning(torn)


@pytest.mark.parametrize("method", ["step", "reset"])
@pytest.mark.parametrize("base", [gymnasium.Wrapper, RecordEpisodeStatistics, FrozenLakeEnv])
def test_a_method_that_the_table_cannot_know_of_is_refused(base, method):
    arguments = [] if base is FrozenLakeEnv else [FrozenLakeEnv()]
    assert len(rs.as_table(type("Plain", (base,), {})(*arguments)).start) == 16
    with pytest.raises(ValueError, match=f"knows nothing of.*Shaped.*{method}"):
        rs.as_table(type("Shaped", (base,), {method: lambda self: None})(*arguments))


class SteppedChain(Chain):
    bonus = 0

    def reset(self, **options):
        self.state, info = super().reset(**options)
        return self.state, info

    def step(self, action):
        _, self.state, reward, terminated = self.P[self.state][action][0]
        return self.state, reward + self.bonus * terminated, terminated, False, {}


def test_a_step_of_ones_own_is_held_to_the_table_and_the_environment_is_left_as_it_was():
    env = SteppedChain()
    before = env.reset(seed=5)[0], env.np_random.bit_generator.state
    rs.as_table(env)
    assert (env.state, env.np_random.bit_generator.state) == before
    env.bonus = 9
    with pytest.raises(ValueError, match=r"reward 10.0 .* not in the table P\[3\]\[0\]"):
        rs.as_table(env)
