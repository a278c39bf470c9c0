"""Programs and potentials in a Gymnasium environment."""

import gymnasium
import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.tasks.gym._ledger import Ledger
from rewardsmith.tasks.gym._shaped import ShapedEnv
from tests.tasks.gym.rover import LENGTH, rover_task, run, set_prices

TERMS = {"fuel": "costs.fuel", "time": lambda step: LENGTH * step.next_observation[0]}
SIGNALS = {"fuel": "burnt in the step", "time": "steps so far"}


def shaping_of(task, source):
    return task.shaping.paying(task.trial(task.for_schedule(rs.Program(source))[1], 0).payer)


def rewards_of(task, source):
    """Return what each step of an episode pays if the rover stands still."""
    env, paid, is_over = ShapedEnv(shaping_of(task, source)), [], False
    env.reset()
    while not is_over:
        _, reward, *endings, _ = env.step(0)
        paid.append(reward)
        is_over = any(endings)
    return paid


@pytest.mark.parametrize("options", [{}, {"set_rewards": set_prices}], ids=["terms", "setter"])
def test_a_program_trains_as_the_same_coefficients_do(options):
    task = rover_task(signals=SIGNALS, terms=TERMS, **options)
    ours, by_hand, baseline = (
        task.record(run(task, each)[0]) for each in (rs.Program("-1.5 * fuel"), {"fuel": -2}, {})
    )
    assert (ours.scores, ours.metrics) == (by_hand.scores, by_hand.metrics)
    assert ours.metrics != baseline.metrics


def test_a_program_trains_so_in_a_vector_form_too():
    def tilt(step):
        return abs(step.next_observation[2])

    task = rs.GymTask(
        "CartPole-v1",
        rewards={"alive": 1, "tilt": 0},
        signals={"angle": "of the pole"},
        terms={"alive": lambda _: 1, "tilt": tilt, "angle": lambda x: x.next_observation[2]},
        score=lambda _: 1,
        learner=rs.GymNeat(population=40, score_episodes=1),
        generations=3,
        max_steps=60,
    )
    ours, by_hand = (run(task, x)[0] for x in (rs.Program("-16 * abs(angle)"), {"tilt": -16}))
    assert task.options()["vector_form"]
    assert task.record(ours).metrics == task.record(by_hand).metrics


def test_a_potential_is_0_at_termination_and_not_at_truncation():
    options = {"signals": SIGNALS, "terms": TERMS, "potential": True, "gamma": 0.5}
    steps = [0.5 * (11 + time) - (10 + time) for time in range(LENGTH - 1)]
    assert rewards_of(rover_task(**options), "10 + time") == [*steps, -17]
    assert rewards_of(rover_task(**options, max_steps=3), "10 + time") == steps[:3]


@pytest.mark.parametrize("chunk", [1, 2, 5])
def test_a_ledger_pays_a_potential_however_its_steps_are_interleaved(chunk):
    task = rover_task(signals=SIGNALS, terms=TERMS, potential=True, gamma=0.5)
    ledger = Ledger(shaping_of(task, "time"), task.hand_tuned, 2)
    episodes, readings = np.array([1, 0, 1, 0, 1]), np.zeros((7, 5))
    readings[3], readings[4] = [1, 10, 2, 20, 4], [0, 0, 0, 1, 0]  # the time, and termination
    for start in range(0, 5, chunk):
        ledger.pay(episodes[start : start + chunk], readings[:, start : start + chunk])
    assert [each.paid for each in ledger.tally.episodes()] == [5 + (0 - 10), 0.5 + 0 + 0]


def test_signals_are_checked_as_the_task_is_made():
    with pytest.raises(ValueError, match="the signal sped: unknown key of info"):
        rover_task(signals={"sped": ""})
    with pytest.raises(ValueError, match="the signal time must give one number"):
        rover_task(signals=SIGNALS, terms=TERMS | {"time": lambda step: [1, 2]})
    with pytest.raises(ValueError, match="must describe the state"):
        rover_task(
            signals=SIGNALS, terms=TERMS | {"time": lambda x: x.action}, potential=True, gamma=1
        )
    with pytest.raises(ValueError, match="go together"):
        rover_task(signals=SIGNALS, terms=TERMS, potential=True)


def test_the_search_finds_what_makes_the_rover_go():
    costly = {"rewards": {"distance": 0.1, "fuel": -0.5}, "replace": True, "generations": 2}
    task = rover_task(signals=SIGNALS, terms=TERMS, **costly)
    result = rs.evolve(task, search="programs", budget=100)
    assert result.verdict.mean > LENGTH > result.verdict.baseline_mean


@pytest.mark.heavy
@pytest.mark.parametrize("subprocesses", [False, True])
def test_stable_baselines_is_paid_the_program_and_samples_its_signals(subprocesses):
    from stable_baselines3 import DQN

    learner = rs.GymSB3(
        lambda env, seed: DQN("MlpPolicy", env, seed=seed, buffer_size=100),
        steps=16,
        n_envs=2,
        subprocesses=subprocesses,
    )
    task = rs.GymTask(
        lambda: gymnasium.make("MountainCar-v0", max_episode_steps=8),
        rewards={"time": -1},
        signals={"push": "from 0 to 2"},
        terms={"time": lambda _: 1, "push": lambda step: step.action},
        score=lambda step: step.reward,
        learner=learner,
        generations=2,
    )
    trial, model = run(task, rs.Program("10 * push", is_sampled=True))
    buffer = model.replay_buffer
    assert (buffer.rewards[:16] == 10 * buffer.actions[:16, :, 0] - 1).all()
    counts = {push: count for count, _, push in task.record(trial).signals}
    assert counts == {push: (buffer.actions[:16] == push).sum() for push in range(3)}
