"""What every kind of schedule promises."""

import json
import pickle
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.schedules import AnySchedule, Constants, load_schedule
from tests.controllers import controller_for


def train(trial):
    seen = []
    for generation in range(trial.generations):
        seen.append(trial.rewards | trial.settings)
        trial.report(generation)
    return seen


TASK = rs.Task(
    train, rewards={"b": 1.0, "a": -2.0}, settings={"rate": 0.5}, signals={"x": ""}, generations=12
)
LATER = TASK.hand_tuned | {"b": 3.0, "rate": 0.25}
EXAMPLES = {
    Constants: Constants(LATER, TASK.rewards),
    rs.Table: rs.Table({0: TASK.hand_tuned, 4: LATER}, rewards=TASK.rewards),
    rs.Program: rs.Program("2 * abs(x)", values=LATER, rewards=TASK.rewards),
    rs.Controller: controller_for(TASK, [0.3, 0, -0.2], weights=[(0, 0, 1.0)]),
}


@pytest.fixture(params=get_args(AnySchedule))
def schedule(request):
    return EXAMPLES[request.param]


def test_it_comes_back_from_a_file_whose_keys_were_sorted_and_from_a_worker(schedule, tmp_path):
    file = tmp_path / "saved.json"
    schedule.save(file)
    fields = json.loads(file.read_text())
    assert fields["kind"] == type(schedule).__name__.lower()
    file.write_text(json.dumps(fields, sort_keys=True))
    for again in (
        rs.Controller.load(file),
        load_schedule(file),
        pickle.loads(pickle.dumps(schedule)),
    ):
        assert again == schedule
        assert rs.train(TASK, again) == rs.train(TASK, schedule)


def test_it_steers_a_loop_as_it_does_a_trial_and_only_at_its_periods(schedule):
    steering, before = schedule.start(["a", "b"]), None
    for generation, row in enumerate(rs.train(TASK, schedule)):
        assert (steering.rewards | steering.settings, list(steering.settings)) == (row, ["rate"])
        assert row == before or generation % schedule.period == 0
        steering.report(generation)
        before = row


def test_its_extremes_bound_all_that_it_sets(schedule):
    rows = rs.train(TASK, schedule)
    for name in TASK.rewards:
        ends = [each[name] for each in schedule.extremes()]
        assert all(min(ends) <= row[name] <= max(ends) for row in rows)
    assert schedule.is_constant == all(row == rows[0] for row in rows)


def test_it_refuses_a_task_or_loop_with_other_rewards(schedule):
    with pytest.raises(ValueError, match="sets the rewards b, a, rate"):
        schedule.start(["a", "c"])
    with pytest.raises(ValueError, match="sets the rewards b, a, rate"):
        rs.train(rs.Task(train, rewards={"a": 1}, signals={"x": ""}, generations=1), schedule)


REWARDS = st.sampled_from(
    [
        rs.Reward(-25.0),
        rs.Reward(0.9999, is_setting=True),
        rs.Reward(0.0, -1.0, 5.0),
        rs.Reward(1000.0, 999.5, 1000.25),
        rs.Reward(-3e-4, -1e-2, -1e-5, log=True),
    ]
)


@given(REWARDS, st.floats(-1, 1))
def test_a_value_gives_its_answer_back_and_rounds_to_one_that_means_the_same(reward, t):
    assert reward.answer_for(reward.at(t)) == pytest.approx(t, abs=1e-5)
    assert reward.answer_for(rounded := reward.rounded(reward.at(t))) == pytest.approx(t, abs=0.02)
    assert min(map(reward.at, (-1, 1))) <= rounded <= max(map(reward.at, (-1, 1)))
