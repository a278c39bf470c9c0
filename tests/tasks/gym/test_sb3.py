"""Stable-Baselines3 trains in one learn(), and nothing that it remembers goes stale."""

import copy
import multiprocessing
import os
import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.tasks.gym._sb3 import SETTINGS
from tests.tasks.gym.rover import LENGTH, Rover, rover_task, run, set_prices

pytestmark = pytest.mark.heavy

EXAMPLES = Path(__file__).parents[3] / "examples"
CHANGE = rs.Table({2: {"distance": 30, "fuel": -7}})


@pytest.fixture(scope="module")
def sb3():
    import stable_baselines3
    import stable_baselines3.common.vec_env

    return stable_baselines3


@pytest.fixture(scope="module")
def contrib():
    import sb3_contrib

    return sb3_contrib


@pytest.fixture
def dqn(sb3):
    """Make a DQN that acts at random and never learns, so that its steps ignore the rewards."""

    def make(env, seed, wrap=lambda env: env, **options):
        sizes = {"learning_starts": 10**6, "buffer_size": 100}
        return sb3.DQN("MlpPolicy", wrap(env), seed=seed, **sizes, **options)

    return make


def sb3_task(model, *, learner=None, **changes):
    return rover_task(learner=rs.GymSB3(model, steps=32, n_envs=2, **learner or {}), **changes)


def test_the_hand_tuned_rewards_train_exactly_as_plain_ppo_does(sb3):
    rates = []

    def ppo(env, seed):
        def rate(remaining):
            rates.append(remaining)
            return 0.01 * remaining

        return sb3.PPO("MlpPolicy", env, rate, n_steps=8, batch_size=16, n_epochs=1, seed=seed)

    trial, ours = run(sb3_task(ppo), {}, seed=3)
    assert list(dict.fromkeys(rates)) == [1 - rollouts / 8 for rollouts in range(9)]
    plain = ppo(sb3.common.vec_env.DummyVecEnv([Rover] * 2), 3).learn(4 * 32)
    assert np.array_equal(ours.policy.parameters_to_vector(), plain.policy.parameters_to_vector())
    assert trial.ticks == 4 * 32


@pytest.mark.parametrize("subprocesses", [False, True])
def test_rewards_change_between_generations_and_the_score_is_the_true_one(dqn, subprocesses):
    task = sb3_task(dqn, learner={"subprocesses": subprocesses})
    trial, _ = run(task, CHANGE)
    for generation, means in task.record(trial).metrics:
        distance, fuel = (2, -0.5) if generation < 2 else (30, -7)
        paid = distance * means["term/distance"] + fuel * means["term/fuel"]
        assert means["episode_return"] == pytest.approx(paid)
        assert means["episode_length"] == LENGTH
        assert trial.scores[generation] == means["term/distance"]


def test_rescored_memories_are_as_if_the_new_rewards_had_always_been_paid(sb3, dqn):
    task = sb3_task(
        lambda env, seed: dqn(env, seed, sb3.common.vec_env.VecNormalize), generations=5
    )
    changed, always = (run(task, each)[1] for each in (CHANGE, CHANGE.rows[2]))
    buffer = changed.replay_buffer
    actions = buffer.actions[..., 0]
    assert buffer.full
    np.testing.assert_allclose(buffer.rewards, 30 * actions - 7 * actions**2)
    ours, theirs = (model.get_vec_normalize_env().ret_rms for model in (changed, always))
    assert (ours.mean, ours.var) == pytest.approx((theirs.mean, theirs.var))


@pytest.mark.parametrize(("memory", "size", "n_stale"), [("clear", 16, 0), ("keep", 48, 32)])
def test_without_terms_a_buffer_is_cleared_or_kept_as_told(dqn, memory, size, n_stale):
    task = sb3_task(
        dqn, set_rewards=set_prices, learner={"memory": memory}, generations=3, period=2
    )
    buffer = run(task, CHANGE)[1].replay_buffer
    actions, rewards = buffer.actions[:size, :, 0], buffer.rewards[:size]
    assert buffer.size() == size
    assert np.array_equal(rewards[:n_stale], (2 * actions - 0.5 * actions**2)[:n_stale])
    assert np.array_equal(rewards[n_stale:], (30 * actions - 7 * actions**2)[n_stale:])


@pytest.mark.parametrize("schedule", [{}, {"fuel": -3}, CHANGE])
def test_clearing_costs_the_baseline_what_it_costs_a_candidate(sb3, dqn, schedule):
    def model(env, seed):
        return dqn(env, seed, sb3.common.vec_env.VecNormalize)

    task = sb3_task(model, learner={"memory": "clear"}, generations=5, period=2)
    trained = run(task, schedule)[1]
    assert trained.replay_buffer.size() == 32 / 2
    assert round(trained.get_vec_normalize_env().ret_rms.count) == 32


@pytest.mark.parametrize("size", [1e-30, 1e-42, 1e-50])
def test_terms_too_small_for_float32_are_rescored(sb3, dqn, size):
    terms = {"distance": lambda step: 1.3 * size * step.action, "fuel": lambda step: 0}
    task = sb3_task(
        lambda env, seed: dqn(env, seed, sb3.common.vec_env.VecNormalize), terms=terms, replace=True
    )
    buffer = run(task, CHANGE)[1].replay_buffer
    np.testing.assert_allclose(buffer.rewards, 39 * size * buffer.actions[..., 0], 1e-6, 1e-43)


@pytest.mark.parametrize("memory", ["replay buffer", "reward normaliser"])
def test_what_was_filled_beforehand_is_named_or_kept(sb3, dqn, memory):
    def warmed_up(env, seed):
        if memory == "replay buffer":
            return dqn(env, seed).learn(8)
        return sb3.A2C("MlpPolicy", sb3.common.vec_env.VecNormalize(env)).learn(8)

    with pytest.raises(ValueError, match=f"{memory} was filled before the training"):
        run(sb3_task(warmed_up), {})
    assert run(sb3_task(warmed_up, learner={"memory": "keep"}), CHANGE)[0].generation == 4


class Faulty(gymnasium.Wrapper):
    """Goes wrong only with the seed that a training of seed 100 gives its second environment."""

    def __init__(self, fault):
        super().__init__(Rover())
        self.fault, self.is_second = fault, False

    def reset(self, *, seed=None, options=None):
        self.is_second |= seed == 101
        return self.env.reset(seed=seed)

    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, self.fault() if self.is_second else reward, *rest


@pytest.mark.parametrize(
    ("fault", "kind", "message"),
    [
        (lambda: 99, ValueError, "it paid 99 for a step.*environment 1"),
        (lambda: 1 / 0, rs.LearnerError, "ZeroDivisionError.*seed 100, environment 1"),
        (lambda: os._exit(9), rs.LearnerError, "environment 1 ended with status 9"),
    ],
)
def test_a_fault_in_any_subprocess_arrives_and_leaves_no_process(dqn, fault, kind, message):
    before = set(multiprocessing.active_children())
    task = sb3_task(dqn, env=lambda: Faulty(fault), learner={"subprocesses": True})
    with pytest.raises(kind, match=message):
        run(task, {}, seed=100)
    assert set(multiprocessing.active_children()) <= before


def test_what_would_go_stale_or_mix_generations_is_refused(sb3, contrib, dqn):
    class Halved(sb3.common.vec_env.VecEnvWrapper):
        def reset(self):
            return self.venv.reset()

        def step_wait(self):
            observations, rewards, dones, infos = self.venv.step_wait()
            return observations, rewards / 2, dones, infos

    def normalised(env, seed):
        env = sb3.common.vec_env.VecNormalize(Halved(env))
        return sb3.A2C("MlpPolicy", env, n_steps=8)

    def episodic(env, seed):
        return dqn(env, seed, train_freq=(5, "episode"))

    refused = {
        "replay buffer would go stale": sb3_task(dqn, set_rewards=set_prices),
        "not the weighted terms": sb3_task(lambda env, seed: dqn(env, seed, Halved)),
        "statistics are not those": sb3_task(normalised),
        "at least one rollout": sb3_task(lambda env, seed: sb3.PPO("MlpPolicy", env)),
        "train_freq × n_envs is 34": sb3_task(lambda env, seed: dqn(env, seed, train_freq=17)),
        "episodes of train_freq took 40": rover_task(learner=rs.GymSB3(episodic, steps=32)),
        "ARS does not show its steps": sb3_task(lambda env, seed: contrib.ARS("MlpPolicy", env)),
        "cannot change at generation 2": sb3_task(dqn, learner={"memory": "clear"}),
        "the VecEnv that it is given": sb3_task(lambda env, seed: dqn(Rover(), seed)),
    }
    for message, task in refused.items():
        with pytest.raises(ValueError, match=message):
            run(task, CHANGE)


def test_the_example_learns_to_balance(sb3):
    task = copy.copy(runpy.run_path(str(EXAMPLES / "gymnasium_ppo.py"))["task"])
    task.generations = 4
    trial, _ = run(task, {})
    assert trial.scores[-1] > 2 * trial.scores[0]


@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_trains_as_it_does_when_the_model_is_made_with_it(sb3, name):
    def parameters(made_with, **options):
        def ppo(env, seed):
            sizes = {"n_steps": 8, "batch_size": 8, "n_epochs": 2}
            return sb3.PPO("MlpPolicy", env, seed=seed, **sizes, **made_with)

        return run(sb3_task(ppo, **options), {})[1].policy.parameters_to_vector()

    steered = parameters({}, settings={name: 0.001})
    assert np.array_equal(steered, parameters({name: 0.001}))
    assert not np.array_equal(steered, parameters({}))


@pytest.mark.parametrize(
    ("algorithm", "policy", "taken"),
    [
        ("TRPO", "MlpPolicy", {"learning_rate", "gamma", "gae_lambda"}),
        ("RecurrentPPO", "MlpLstmPolicy", set(SETTINGS)),
        ("QRDQN", "MlpPolicy", {"learning_rate", "gamma"}),
    ],
)
def test_an_algorithm_takes_only_the_settings_that_move_it(contrib, algorithm, policy, taken):
    on_policy = {"n_steps": 16, "batch_size": 16}
    sizes = {"learning_starts": 0, "n_steps": 2} if algorithm == "QRDQN" else on_policy

    def parameters(made_with, **options):
        def model(env, seed):
            return getattr(contrib, algorithm)(policy, env, seed=seed, **sizes, **made_with)

        return run(sb3_task(model, generations=1, **options), {})[1].policy.parameters_to_vector()

    plain = parameters({})
    for name in SETTINGS:
        if name in taken:
            steered = parameters({}, settings={name: 0.002})
            assert np.array_equal(steered, parameters({name: 0.002}))
            assert not np.array_equal(steered, plain)
        else:
            with pytest.raises(ValueError, match=f"{name} does not apply to {algorithm}"):
                parameters({}, settings={name: 0.002})


def test_a_setting_needs_a_value_and_a_model_that_has_it(dqn):
    with pytest.raises(ValueError, match="gamma needs its hand-tuned value"):
        sb3_task(dqn, settings=["gamma"])
    with pytest.raises(ValueError, match="clip_range does not apply to DQN"):
        run(sb3_task(dqn, settings={"clip_range": 0.2}), {})
    with pytest.raises(ValueError, match="cannot be copied in the middle of learn"):
        sb3_task(dqn).check_copying()
