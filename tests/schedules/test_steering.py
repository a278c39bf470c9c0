"""What a controller is told and what its answers mean, worked out by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.schedules import Scale
from tests.controllers import controller_for


def log_rewards(trial):
    seen = []
    for _ in range(trial.generations):
        seen.append(dict(trial.rewards))
        trial.report(score=0)
    return seen


TASK = rs.Task(log_rewards, rewards={"a": 2.0, "b": -8.0}, generations=13)


def test_the_inputs_are_those_of_the_method():
    steering = controller_for(TASK, scale=Scale(0, 1000)).start()
    assert steering.signals(10) == [0] * 8
    for score in (100, 200, 150, 200):
        steering.report(score, mean=1, success=1, failure=1, diversity=1)
    steering.report(50, mean=40, success=0.1, failure=2 / 3, diversity=0.25)
    assert steering.signals(10)[:3] == [0.5, 0.2, 0.04]
    assert steering.signals(10)[4:] == [3 / 5, 0.1, 2 / 3, 0.25]
    for score in (250, None, 0, 0):
        steering.report(score)
    assert steering.signals(8) == [1, 0.25, 0, pytest.approx(0.05 / 0.25), 3 / 4, 0, 0, 0]


def test_the_controller_reads_the_gain_of_the_last_period_and_its_own_last_answer():
    weights = [(3, 0, 1.0), (8, 1, 1.0)]
    steering = controller_for(TASK, weights=weights, scale=Scale(0, 1000)).start()
    answers = []
    for score in [100] * 5 + [150] * 5 + [150] * 5:
        steering.report(score)
        answers.append(steering.t)
    assert answers[4] == pytest.approx([math.tanh(0.4), 0])
    assert answers[9] == pytest.approx([math.tanh(0.2), math.tanh(math.tanh(0.4))])
    assert answers[14] == pytest.approx([0, math.tanh(math.tanh(0.2))])


def test_a_minimised_score_counts_its_lowest_as_best():
    steering = controller_for(TASK, scale=Scale(50, -100)).start()
    for score in (70, 20, 40):
        steering.report(score)
    assert steering.signals(10)[1] == 0.3


@given(st.lists(st.tuples(*[st.none() | st.floats()] * 5), min_size=1, max_size=30))
def test_every_input_is_bounded_whatever_is_reported(reports):
    steering = controller_for(TASK, scale=Scale(3, 1e-3)).start()
    for report in reports:
        steering.report(*report)
        assert all(-1 <= each <= 1 for each in steering.signals(10))


def test_rewards_are_refreshed_ahead_of_generations_0_5_and_10():
    seen = rs.train(TASK, controller_for(TASK, [0.5, -0.25], [(0, 0, 1.0)]))
    outputs = [0.5] * 5 + [0.5 + 5 / 13] * 5 + [0.5 + 10 / 13] * 3
    assert [x["a"] for x in seen] == pytest.approx([2 * 2 ** (2 * math.tanh(x)) for x in outputs])
    assert [x["b"] for x in seen] == pytest.approx([-8 * 2 ** (2 * math.tanh(-0.25))] * 13)


@pytest.mark.parametrize(
    ("reward", "values"),
    [
        (rs.Reward(8), [2, 4, 8, 16, 32]),
        (rs.Reward(-8), [-2, -4, -8, -16, -32]),
        (rs.Reward(0), [0] * 5),
        (rs.Reward(1, low=-3, high=2), [-3, -1, 1, 1.5, 2]),
        (rs.Reward(0, low=0, high=2), [0, 0, 0, 1, 2]),
        (rs.Reward(3, low=3, high=3), [3] * 5),
        (rs.Reward(1, low=0.01, high=9, log=True), [0.01, 0.1, 1, 3, 9]),
        (rs.Reward(-1, low=-100, high=-0.25, log=True), [-100, -10, -1, -0.5, -0.25]),
    ],
)
def test_an_answer_maps_to_a_reward(reward, values):
    assert [reward.at(t) for t in (-1, -0.5, 0, 0.5, 1)] == pytest.approx(values)
    assert reward.at(0) == reward.value


@pytest.mark.parametrize(
    "fields", [(math.nan,), (1, 2, 3), (1, 0), (1, 2, 0), (1, 0, 2, True), (1, -1, 2, True), ("1",)]
)
def test_a_reward_that_makes_no_sense_is_refused(fields):
    with pytest.raises(ValueError, match=r"reward|range"):
        rs.Reward(*fields)


@pytest.mark.filterwarnings("error")
def test_a_reward_may_be_any_kind_of_number_that_fits_a_float():
    assert rs.train(TASK, {"a": np.float32(0.5), "b": np.int8(3)})[0] == {"a": 0.5, "b": 3}
    with pytest.raises(ValueError, match="finite"):
        rs.train(TASK, {"a": 10**400})


def test_a_table_and_plain_numbers_are_schedules():
    seen = rs.train(TASK, rs.Table({3: {"a": 5}, 7: {"b": 0}}))
    assert [tuple(each.values()) for each in seen] == [(2, -8)] * 3 + [(5, -8)] * 4 + [(5, 0)] * 6
    assert rs.train(TASK, {"b": 1}) == [{"a": 2, "b": 1}] * 13
    with pytest.raises(ValueError, match="unknown reward 'aa'; did you mean 'a'"):
        rs.train(TASK, {"aa": 1})


def test_a_learner_class_gets_the_same_rewards_as_a_function():
    class Learner:
        def __init__(self, seed):
            self.seen = []

        def set_rewards(self, rewards):
            self.rewards = dict(rewards)

        def step(self):
            self.seen.append(self.rewards)
            return rs.Progress(0)

    controller = controller_for(TASK, [0.5, -0.25], [(0, 0, 1.0)])
    task = rs.Task(Learner, rewards=TASK.rewards, generations=13)
    assert rs.train(task, controller).seen == rs.train(TASK, controller)


@pytest.mark.parametrize(
    ("objective", "expected"), [("late_mean", (6 + 3 * 2 + 4 * 3) / 8), ("final", 3), (len, 5)]
)
def test_an_objective_skips_scores_that_were_not_measured(objective, expected):
    def train(trial):
        for score in (6, None, 2, 3, None):
            trial.report(score)

    task = rs.Task(train, rewards={"a": 1}, generations=5, objective=objective)
    assert rs.compare(task, {"a": 2}, seeds=2).mean == expected


@pytest.mark.parametrize("n_reports", [2, 4])
def test_reporting_too_seldom_or_too_often_is_an_error(n_reports):
    task = rs.Task(
        lambda x: [x.report(1) for _ in range(n_reports)], rewards={"a": 1}, generations=3
    )
    with pytest.raises(ValueError, match="report"):
        rs.train(task)
