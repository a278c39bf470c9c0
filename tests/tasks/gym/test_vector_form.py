"""Side by side in a vector form, a generation earns what it would earn in turn."""

import itertools
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import TimeLimit, TransformReward
from hypothesis import given, settings
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.tasks.gym import _neat, _side_by_side
from rewardsmith.tasks.gym._policy import Policy, actor
from tests.tasks.gym.rover import run
from tests.tasks.gym.test_gym_task import ACTION_SPACES

GOAL = 13  # which the probe's first episode does not reach


class Walk(gymnasium.Env):
    """Starts alike from any seed, so that both forms have the same episodes, of many lengths."""

    observation_space = spaces.Box(-100, 100, (2,), np.float32)
    action_space = spaces.Discrete(4, start=-1)

    def __init__(self, stride=1, is_vector=False):
        self.stride, self.is_vector = stride, is_vector

    def reset(self, *, seed=None, options=None):
        self.position = self.steps = 0
        return np.float32([0, 0]), {}

    def step(self, action):
        self.position += self.stride * int(action)
        self.steps += 1
        info = {"costs": {"fuel": 0.1 * int(action) ** 2}}
        if self.position >= GOAL:
            info["arrived"] = 1
        parts = np.array([action, info["costs"]["fuel"]])
        reward = parts if self.is_vector else float(parts[0] - parts[1])
        ended = not -4 < self.position < GOAL
        return np.float32([self.position / 4, self.steps / 4]), reward, ended, False, info


class Walks(SyncVectorEnv):
    """Writes each observation over the last, and notes its widths."""

    def __init__(self, widths, num_envs, max_episode_steps, mode=AutoresetMode.NEXT_STEP, **walk):
        makers = [lambda: TimeLimit(Walk(**walk), max_episode_steps)] * num_envs
        super().__init__(makers, copy=False, autoreset_mode=mode)
        if walk.get("is_vector"):
            self._rewards = np.zeros((num_envs, 2))
        widths.append(num_envs)


@pytest.fixture
def widths():
    return []


@pytest.fixture
def walk_task(monkeypatch, widths):
    def make(vector_form=True, walks=Walks, walk=(), env="Walk-v0", neat=(), **changes):
        form = lambda **options: walks(widths, **options)  # noqa: E731
        spec = gymnasium.envs.registration.EnvSpec(
            "Walk-v0", Walk, max_episode_steps=9, vector_entry_point=form, kwargs=dict(walk)
        )
        monkeypatch.setitem(gymnasium.registry, spec.id, spec)
        options = {
            "rewards": {"distance": 1.0, "fuel": -1.0},
            "terms": {"distance": lambda step: step.action, "fuel": "costs.fuel"},
            "score": lambda step: step.next_observation[..., 0] - step.observation[..., 1],
            "success": lambda step: step.terminated and "arrived" in step.info,
            "learner": rs.GymNeat(population=33, vector_form=vector_form, **dict(neat)),
            "generations": 3,
        }
        return rs.GymTask(env, **options | changes)

    return make


def history(task):
    trial, policy = run(task, rs.Table({1: {"fuel": -4}}))
    return trial.ticks, trial.scores, trial.successes, task.record(trial).metrics, policy.genome


def prize(step):
    return step.info.get("arrived", 0)


CASES = {
    "terms for one step": {},
    "array terms": {"vectorized": True},
    "a rare key": {"score": prize},
    "a rare key of arrays": {"score": prize, "vectorized": True},
    "the time limit": {"score": lambda step: step.truncated, "vectorized": True},
    "max_steps": {"max_steps": 4},
    "a vector reward": {"walk": {"is_vector": True}, "terms": {"distance": 0, "fuel": 1}},
    "recurrent genomes": {"neat": {"recurrent": True, "node_add_prob": 0.9}},
    "several passes": {"neat": {"episodes": 3}},
    **{over: {"score_over": over} for over in ("mean", "max", "min", "last")},
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_both_forms_give_the_same_training(walk_task, widths, monkeypatch, case):
    monkeypatch.setattr(_side_by_side, "CHUNK_BYTES", 1100)  # so that episodes span chunks
    monkeypatch.setattr(_neat, "MAX_ENVS", 70)
    in_turn = history(walk_task(False, **case))
    assert not widths
    assert history(walk_task(**case)) == in_turn
    assert widths == [1, 66 if "episodes" in case.get("neat", ()) else 33]


def test_those_trainings_have_episodes_that_end_in_every_way(walk_task):
    _, _, successes, metrics, _ = history(walk_task(score=lambda step: step.truncated))
    assert 0 < successes[0] < 1
    assert 4 < metrics[0][1]["episode_length"] < 9


def test_array_terms_are_called_for_many_steps_at_once(walk_task):
    sizes = []
    task = walk_task(score=lambda step: sizes.append(np.size(step.reward)) or 1, vectorized=True)
    run(task, {})
    assert max(sizes) > 33


def with_state():
    counter = itertools.count()
    return lambda step: next(counter)


UNFIT = {
    "a term that looks into the environment": {"score": lambda step: step.env.unwrapped.position},
    "a term that keeps a state": {"score": with_state()},
    "other rules": {"walks": partial(Walks, stride=2)},
    "another way of restarting": {"walks": partial(Walks, mode=AutoresetMode.SAME_STEP)},
    "a form that cannot be made": {"walks": None},
    "a wrapper": {"env": lambda: TransformReward(gymnasium.make("Walk-v0"), float)},
    "a setter": {"terms": None, "set_rewards": lambda env, rewards: None},
}


@pytest.mark.filterwarnings("ignore:.*changed nothing")
@pytest.mark.parametrize("case", UNFIT.values(), ids=UNFIT)
def test_a_vector_form_that_cannot_stand_in_is_left_alone(walk_task, widths, case):
    task = walk_task(**case)
    assert run(task, {})[0].generation == 3
    assert not task.options()["vector_form"]
    assert set(widths) <= {1}


def test_a_term_that_seldom_looks_into_the_environment_still_finds_it(walk_task, widths):
    def score(step):
        return step.env.unwrapped.steps if "arrived" in step.info else 0

    side_by_side = history(walk_task(score=score))
    assert widths == [1, 33]
    assert side_by_side == history(walk_task(False, score=score))
    assert side_by_side[1][0] > 0


@pytest.mark.parametrize(
    "score",
    [
        lambda step: step.next_observation[0],
        lambda step: np.sum(step.next_observation),
        lambda step: 1 if step.action > 0 else 0,
    ],
)
def test_a_function_that_cannot_read_arrays_is_named(walk_task, score):
    with pytest.raises(ValueError, match="with vectorized=True, score must give an array"):
        walk_task(score=score, vectorized=True)


def test_the_baseline_is_checked_on_steps_that_the_probe_never_met(walk_task):
    terms = {"distance": lambda step: step.action + prize(step), "fuel": "costs.fuel"}
    task = walk_task(terms=terms, vectorized=True, probe_steps=9)
    with pytest.raises(ValueError, match="not the environment's"):
        rs.train(task)


@pytest.mark.parametrize(
    ("name", "rewards", "terms"),
    [
        ("CartPole-v1", {"alive": 1}, {"alive": lambda step: 1}),
        ("rewardsmith:SkylineRun-v0", {"distance": 1}, None),
    ],
)
def test_real_vector_forms_are_used_and_follow_the_seed(name, rewards, terms):
    options = {"rewards": rewards, "terms": terms, "score": lambda step: step.reward}
    learner = rs.GymNeat(population=32, score_episodes=1)
    task = rs.GymTask(name, **options, learner=learner, generations=2, max_steps=60, replace=True)
    assert task.options()["vector_form"]
    first, again, other = (task.record(run(task, {}, seed)[0]).metrics for seed in (1, 1, 2))
    assert first == again != other


@settings(max_examples=20)
@given(
    st.sampled_from([space for space in ACTION_SPACES if space.shape is not None]),
    st.integers(2, 140),
    st.booleans(),
)
def test_networks_in_a_batch_act_as_their_policies(space, count, recurrent):
    seen = spaces.Box(-3, 3, (2, 2), np.float64, seed=count)
    n_outputs = _neat.decoder(space).n_outputs
    config = rs.NeatConfig(
        n_inputs=4, n_outputs=n_outputs, population=20, recurrent=recurrent, node_add_prob=0.8
    )
    neat = rs.Neat(config, seed=count)
    for _ in range(4):
        neat.tell(np.arange(len(neat.ask())))
    generation, chosen = neat.ask(), np.arange(count) * 7 % 20
    act = actor(generation.networks(chosen), count, seen, space)
    policies = [Policy(generation[index], seen, space) for index in chosen]
    for _ in range(3):
        observations = np.array([seen.sample() for _ in chosen])
        wanted = [policy(each) for policy, each in zip(policies, observations, strict=True)]
        np.testing.assert_array_equal(act(observations), np.array(wanted), strict=True)
