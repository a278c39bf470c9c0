"""A Gymnasium task pays the schedule's rewards, and its baseline is the environment's own."""

import copy
import itertools
import runpy
from functools import partial
from pathlib import Path

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import (
    NormalizeObservation,
    NormalizeReward,
    TransformObservation,
    TransformReward,
)
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.tasks.gym._policy import decoder
from rewardsmith.tasks.gym._shaped import EPISODE_KEY
from tests.tasks.gym.rover import LENGTH, Rover, rover_task, run, set_prices

EXAMPLES = Path(__file__).parents[3] / "examples"
ACTIONS = [2, 0, 1, 2, 2, 0, 0, 1]  # 8 metres on 14 of fuel


def boxed():
    return TransformReward(Rover(), lambda reward: np.array([reward]))


WAYS = {
    "keys of info": {},
    "functions": {"terms": {"fuel": lambda step: step.action**2}},
    "a vector reward": {"env": partial(Rover, vector=True), "terms": {"distance": 0, "fuel": 1}},
    "a setter": {"set_rewards": set_prices},
    "a reward of one element": {"env": boxed},
    "a setter, and a reward of one element": {"env": boxed, "set_rewards": set_prices},
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_every_way_of_naming_rewards_pays_what_is_set(way):
    env = rover_task(**way).make_env()
    env.reset()
    assert env.step(2)[1] == 2 * 2 - 0.5 * 4
    env.set_rewards({"fuel": -3, "distance": 10})
    env.reset()
    steps = [env.step(action) for action in ACTIONS]
    assert [step[1] for step in steps] == [10 * action - 3 * action**2 for action in ACTIONS]
    episode = steps[-1][4][EPISODE_KEY]
    assert (episode.score, episode.paid, episode.length) == (8, 80 - 42, LENGTH)


@pytest.mark.parametrize(
    ("over", "score"), [("sum", 8), ("mean", 1), ("max", 2), ("min", 0), ("last", 1)]
)
def test_an_episodes_score_is_gathered_as_asked(over, score):
    env = rover_task(score_over=over).make_env()
    env.reset()
    assert [env.step(action) for action in ACTIONS][-1][4][EPISODE_KEY].score == score


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_neat_follows_a_change_of_rewards_and_closes_its_environments(way):
    Rover.opened.clear()
    task = rover_task(**way, generations=12, success=lambda step: step.info.get("arrived"))
    trial, policy = run(task, rs.Table({4: {"fuel": -9}}))
    assert (trial.scores[3], trial.scores[-1]) == (2 * LENGTH, 0)
    assert trial.successes[3] > trial.successes[-1]
    assert cloudpickle.loads(cloudpickle.dumps(policy))(np.zeros(1, np.float32)) == 0
    assert trial.ticks == 12 * (12 + 1) * LENGTH
    assert all(env.closed for env in Rover.opened)


class Overwriting(gymnasium.ObservationWrapper):
    """Writes every observation into the same array."""

    def __init__(self, is_nested):
        super().__init__(Rover())
        self.array, self.is_nested = np.zeros(1, np.float32), is_nested
        if is_nested:
            self.observation_space = spaces.Dict(time=spaces.Tuple([Rover.observation_space]))

    def observation(self, observation):
        self.array[:] = observation
        return {"time": (self.array,)} if self.is_nested else self.array


@pytest.mark.parametrize("is_nested", [False, True])
def test_an_observation_that_is_written_over_is_seen_as_it_was(is_nested):
    def time(observation):
        return (observation["time"][0] if is_nested else observation)[0]

    def fuel(step):  # only if time moves on will this pass the check of the baseline
        return step.action**2 * LENGTH * (time(step.next_observation) - time(step.observation))

    env = rover_task(partial(Overwriting, is_nested), terms={"fuel": fuel}).make_env()
    env.reset()
    last, *_, info = [env.step(action) for action in ACTIONS][-1]
    env.reset()
    assert (info[EPISODE_KEY].terms, time(last)) == ((8, 14), 1)


def test_under_fixed_statistics_the_policy_plays_as_it_was_scored():
    def normalised():
        env = NormalizeObservation(Rover())
        env.obs_rms.mean, env.obs_rms.var = np.float32([0.5]), np.float32([0.01])
        env.update_running_mean = False
        return env

    trial, policy = run(rover_task(normalised, generations=1), {"fuel": -1.9})
    env = normalised()
    observation, _ = env.reset()
    for _ in range(LENGTH):
        observation, *_ = env.step(policy(observation))
    assert env.unwrapped.position == trial.scores[-1]


def test_a_probe_plays_its_steps_once_and_speaks_only_if_it_is_slow(monkeypatch, caplog):
    rover_task()
    assert not caplog.records
    monkeypatch.setattr("rewardsmith.tasks.gym._probe.monotonic", itertools.count().__next__)
    played = []
    rover_task(lambda: TransformReward(Rover(), lambda reward: played.append(1) or reward))
    assert len(played) == 1 + 40
    assert "step 2 of 40 (probe_steps)" in caplog.records[0].getMessage()
    assert len(caplog.records) < 40 / 2


def test_each_term_is_logged_unweighted():
    task = rover_task()
    logged = task.record(run(task, {})[0]).metrics
    assert [generation for generation, _ in logged] == [0, 1, 2, 3]
    for _, means in logged:
        assert 0 < means["term/distance"] <= means["term/fuel"] <= 4 * LENGTH
        paid = 2 * means["term/distance"] - 0.5 * means["term/fuel"]
        assert means["episode_return"] == pytest.approx(paid)


def noisy():
    random = np.random.default_rng(len(Rover.opened))
    return TransformReward(Rover(), lambda reward: reward + random.random())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"rewards": {"distance": 2, "fuel": -0.4}}, r"not the environment's.*-0.4 × fuel"),
        ({"env": boxed, "rewards": {"distance": 2, "fuel": -0.4}}, "not the environment's"),
        ({"terms": {"distance": "paid.distance", "fuel": "paid.fuel"}}, "already weighted"),
        ({"env": lambda: TransformReward(Rover(), np.tanh)}, "may rescale its sum"),
        ({"set_rewards": set_prices, "rewards": {"distance": 1, "fuel": -0.5}}, "as it was made"),
        ({"set_rewards": set_prices, "env": noisy}, "does not follow its seed"),
    ],
)
def test_a_baseline_that_is_not_the_environments_is_refused_unless_it_replaces_it(changes, message):
    with pytest.raises(ValueError, match=message):
        rover_task(**changes)
    assert run(rover_task(**changes, replace=True), {})[0].generation == 4


def test_a_term_that_random_play_missed_is_caught_in_training():
    task = rover_task(partial(Rover, prize_at=2 * LENGTH))
    with pytest.raises(ValueError, match="it paid 12 for a step"):
        rs.train(task)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"terms": {"fuel": "cost.fuel"}}, "the term fuel.*did you mean 'costs.fuel'"),
        ({"terms": {"feul": "costs.fuel"}}, "unknown reward 'feul'; did you mean 'fuel'"),
        ({"score": "distanse"}, "score.*did you mean 'distance'"),
        ({"terms": {"fuel": 1}}, "the reward is not one"),
        ({"terms": {"fuel": 2}, "env": partial(Rover, vector=True)}, "from 0 to 1, not 2"),
        ({"terms": {"fuel": lambda step: step.observation}}, "one number for each step"),
        ({"terms": {"fuel": lambda step: None}}, "one number for each step"),
        ({"terms": {}, "set_rewards": set_prices}, "not both"),
        ({"set_rewards": set_prices, "score": lambda step: step.reward}, "score changes with"),
        ({"set_rewards": set_prices, "env": lambda: NormalizeReward(Rover())}, "go stale"),
        ({"env": lambda: NormalizeObservation(Rover())}, "would not play as it was scored"),
        ({"env": "CartPol-v1"}, "Did you mean: `CartPole`"),
        ({"env": Rover()}, "each training needs its own"),
        ({"env": lambda: gymnasium.make_vec("CartPole-v1", 2)}, "one gymnasium.Env"),
        ({"learner": "ppo"}, "a GymNeat or a GymSB3"),
    ],
)
def test_a_mistake_is_named_before_training(changes, message):
    with pytest.raises(ValueError, match=message):
        rover_task(**changes)


def test_a_setter_that_misses_its_attribute_is_pointed_out():
    def careless(env, rewards):
        env.unwrapped.prices.update(distance=rewards["distance"], feul=rewards["fuel"])

    with pytest.warns(UserWarning, match="changed nothing that was paid for fuel"):
        rover_task(set_rewards=careless)


def test_a_genome_that_overflows_the_reward_ranks_last():
    fuel = lambda step: np.nan if step.action == 2 else 0  # noqa: E731
    trial, _ = run(rover_task(terms={"fuel": fuel}, replace=True), {})
    assert trial.scores[-1] == LENGTH


def test_an_episode_is_cut_off_at_max_steps():
    assert run(rover_task(max_steps=3), {})[0].scores[-1] == 2 * 3


def test_neat_reads_any_space_that_flattens():
    space = spaces.Dict(late=spaces.Discrete(2), rest=spaces.Tuple([Rover.observation_space]))

    def nested():
        return TransformObservation(
            Rover(), lambda x: {"late": int(x[0] > 0.5), "rest": (x,)}, space
        )

    trial, policy = run(rover_task(nested), {})
    assert (policy.genome.n_inputs, trial.scores[-1]) == (3, 2 * LENGTH)


ACTION_SPACES = [
    spaces.Discrete(3, start=-1),
    spaces.Box(-2, 0.1, (2, 2)),
    spaces.Box(np.float32([-np.inf, 5, -np.inf]), np.float32([np.inf, np.inf, -7])),
    spaces.Box(0, 9, (), np.int32),
    spaces.MultiBinary([2, 2]),
    spaces.MultiDiscrete([[2, 3]], start=[[5, -1]]),
    spaces.Dict(a=spaces.Discrete(2), b=spaces.Tuple([spaces.Box(0, 1), spaces.MultiBinary(1)])),
]


@given(st.sampled_from(ACTION_SPACES), st.lists(st.floats(-1e6, 1e6), min_size=5, max_size=5))
def test_any_outputs_make_a_valid_action(space, outputs):
    n_outputs, decode = decoder(space)
    assert decode(outputs[:n_outputs]) in space


def test_outputs_span_a_box_and_pick_the_highest_choice():
    assert decoder(spaces.Box(-2, 6, (3,))).decode([0, 0.25, 1]).tolist() == [-2, 0, 6]
    assert decoder(spaces.MultiDiscrete([2, 3])).decode([0, 1, 0.2, 0.1, 0.3]).tolist() == [1, 2]


def test_a_comparison_finds_cheap_fuel_better_and_is_the_same_in_worker_processes():
    def dear_fuel():
        env = Rover()
        env.prices["fuel"] = -0.8  # so that one metre a step pays best, where two go further
        return env

    task = rover_task(dear_fuel, rewards={"distance": 2, "fuel": -0.8}, generations=2)
    alone, shared = (rs.compare(task, {"fuel": -0.2}, seeds=40, workers=n) for n in (1, 2))
    assert alone == shared
    assert alone.outcome == "better"


def test_the_example_learns_to_balance():
    task = copy.copy(runpy.run_path(str(EXAMPLES / "gymnasium_neat.py"))["task"])
    task.generations = 6
    trial, _ = run(task, {})
    assert trial.scores[-1] > 200  # random play lasts about 22 steps
