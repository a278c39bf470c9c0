"""Each kind of task pays a program as the same reward written by hand would be paid."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs.hungry_thirsty._task import LEARNING
from rewardsmith.envs.hungry_thirsty._world import LAYOUTS, hungry_thirsty_world
from rewardsmith.tabular import Lives, make_sampler
from rewardsmith.tasks._signals import SAMPLE_SIZE, Sample

SIGNALS = {"speed": "forwards, in m/s", "height": "in m"}


def own_task(learner, **options):
    return rs.Task(learner, **{"rewards": {"a": 1}, "signals": SIGNALS, "generations": 1} | options)


def paid(schedule, **signals):
    def train(trial):
        trial.report(0)
        return trial.bonus(**signals)

    return rs.train(own_task(train), schedule)


def records(task, schedules, seed=3):
    """Train these together, as a search does."""
    trials = [task.trial(task.for_schedule(each)[1], seed) for each in schedules]
    task.learn(trials)
    return list(map(task.record, trials))


def test_the_bonus_is_the_programs_value_and_0_without_one():
    program = rs.Program("0.5 * abs(speed)")
    assert (paid(program, speed=-3, height=1), paid({"a": 2}, speed=-3, height=1)) == (1.5, 0)
    assert paid(program, height=1, speed=np.array([2, -4])).tolist() == [1, 2]
    assert paid(None, height=1, speed=np.array([2, -4])).tolist() == [0, 0]


@pytest.mark.parametrize(
    ("signals", "cause"),
    [
        ({"speed": 1}, "the signal height was not given"),
        ({"sped": 1, "height": 1}, "did you mean 'speed'"),
        ({"speed": None, "height": 1}, "the signal speed must be a number"),
    ],
)
def test_a_wrong_call_is_refused_under_the_baseline_too(signals, cause):
    with pytest.raises(ValueError, match=cause):
        paid(None, **signals)


@pytest.mark.parametrize(
    "signals", [["speed"], {"top speed": ""}, {"abs": ""}, {"if": ""}, {"ﬁ": ""}, {"speed": 1.0}]
)
def test_signals_that_no_program_could_read_are_refused(signals):
    with pytest.raises(ValueError, match="signal"):
        own_task(print, signals=signals)


@pytest.mark.parametrize(
    ("signals", "program", "cause"),
    [
        (SIGNALS, rs.Program("hieght"), "did you mean 'height'"),
        (None, rs.Program("1"), "this task has none"),
        (SIGNALS, rs.Program("speed", potential=True, gamma=1), "only Gymnasium and tabular"),
    ],
)
def test_a_program_that_the_task_cannot_pay_is_refused(signals, program, cause):
    with pytest.raises(ValueError, match=cause):
        rs.compare(own_task(print, signals=signals), program)


def test_a_learner_class_is_handed_the_bonus():
    class Learner:
        def __init__(self, seed): ...

        def set_rewards(self, rewards): ...

        def step(self):
            return rs.Progress(0)

    with pytest.raises(ValueError, match=r"needs set_bonus\(\)"):
        own_task(Learner)
    Learner.set_bonus = lambda self, bonus: setattr(self, "paid", bonus(speed=2, height=5))
    assert rs.train(own_task(Learner), rs.Program("height - speed")).paid == 3


@given(st.integers(0, 9999), st.integers(1, 5000))
def test_a_sample_is_small_and_fair_and_never_misses_a_rare_signal(rare_at, chunk):
    steps = np.column_stack([np.linspace(0, 1, 10_000), np.arange(10_000) == rare_at])
    sample = Sample(2)
    sample.add_one(0, [np.nan, 1])
    for start in range(0, len(steps), chunk + 200):
        sample.add(0, steps[start : start + chunk + 200])
    counts, _, even, rare = np.transpose(sample.rows())
    assert counts.sum() == SAMPLE_SIZE >= len(counts) - 6
    assert (even.min(), even.max(), rare.max()) == (0, 1, 1)
    assert np.average(even, weights=counts) == pytest.approx(0.5, abs=0.07)


def test_a_tabular_program_is_paid_as_the_same_coefficients_are():
    task = rs.hungry_thirsty(generations=6)
    by_hand = {"hungry_thirsty": -0.25, "hungry": -0.125}
    program = rs.Program("-0.125 * hungry * (1 + thirsty)")
    ours, baseline = records(task, [program, {}])
    assert (ours.scores, ours.terms) == ((x := records(task, [by_hand])[0]).scores, x.terms)
    assert baseline == records(task, [{}])[0]
    assert ours.scores != baseline.scores


def test_a_tabular_potential_is_paid_as_in_a_world_that_was_shaped():
    world, state = hungry_thirsty_world(*LAYOUTS[3]), np.arange(144)
    shaped = rs.shape_rewards(world, (state % 6 - 2 * (state // 6 % 6)) / 8, 0.99)
    lives = Lives([make_sampler(shaped, np.arange(len(shaped.reward)))], [3], LEARNING, 1)
    lives.advance(shaped.reward[None], 2)
    task = rs.hungry_thirsty(generations=2, potential=True)
    assert (rs.train(task, rs.Program("(x - 2 * y) / 8"), seed=3).q == lives.q[0]).all()


def test_a_potential_is_0_where_an_episode_terminates():
    task = rs.shaping_grid(generations=2, potential=True)
    # Undiscounted, a constant pays nothing but on the last step, which loses all of it.
    assert rs.train(task, rs.Program("-1000")).q.max() > 100 > rs.train(task).q.max()
    by_hand, ours = records(task, [{"weight": 1}, rs.Program("-distance / 0.8")])
    assert ours.scores == by_hand.scores


def reset(state, random):
    state.x = rs.uniform(random, -1, 1)


def observe(state, inputs):
    inputs[0] = state.x


def step(state, outputs, random):
    state.x += outputs[0] - 0.5
    state.effort += outputs[0]
    state.square = state.x * state.x
    state.broken = np.inf
    return False


@pytest.mark.parametrize("episodes", [1, 2])
@pytest.mark.heavy
def test_a_numba_world_pays_a_program_of_each_episodes_end_without_compiling(episodes):
    fields = dict.fromkeys(["x", "effort", "square", "broken"], float)
    world = rs.World(reset, observe, step, state=fields, max_steps=9, seeded=episodes > 1)
    task = rs.WorldTask(
        world,
        rs.NeatConfig(n_inputs=1, n_outputs=1, population=20),
        rewards={"effort": -0.5, "square": 0},
        signals={"x": "where it ends", "broken": "never finite"},
        score="square",
        episodes=episodes,
        generations=8,
    )
    (by_hand,), code = records(task, [{"square": 4}]), task.rules.code()
    ours, baseline = records(task, [rs.Program("4 * x ** 2"), {}])
    assert (ours.scores, ours.terms) == (by_hand.scores, by_hand.terms)
    assert baseline.scores != ours.scores
    assert task.rules.code() is code
