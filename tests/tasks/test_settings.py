"""A learner's own settings, searched beside its rewards."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs.hungry_thirsty import _task as _hungry_thirsty
from rewardsmith.envs.shaping_grid import _task as _shaping_grid
from rewardsmith.envs.skyline import SKYLINE_NEAT
from rewardsmith.neat import MUTATION, files
from rewardsmith.tabular import RATES, GridWorld, Lives, make_sampler, shape_rewards
from tests.tasks.gym.rover import rover_task


def seek(trial):
    """Score best with the reward at 2 and the rate at 0.7."""
    for _ in range(trial.generations):
        assert (list(trial.rewards), list(trial.settings)) == (["pay"], ["rate"])
        miss = abs(trial.rewards["pay"] - 2) / 4 + abs(trial.settings["rate"] - 0.7)
        trial.report(trial.seed % 7 / 100 - miss)


def own(settings, train=seek):
    return rs.Task(train, rewards={"pay": 1}, settings=settings, generations=4, period=2)


def trained(task, schedule=None, seed=3):
    task, schedule = task.for_schedule(schedule or {})
    trial = task.trial(schedule, seed)
    return task.learn([trial])[0], trial.scores, trial.ticks


@given(st.floats(0, 1, exclude_min=True, exclude_max=True), st.floats(-1, 1))
def test_a_plain_share_stays_one_whatever_the_answer(value, t):
    setting = own({"rate": value}).settings["rate"]
    assert setting.at(0) == value
    assert 0 <= setting.at(t) <= 1


@pytest.mark.parametrize(
    ("task", "low", "high"),
    [
        (own({"rate": 0.5}), 0.2, 0.8),
        (own({"rate": 0.99}), 99 / 103, 396 / 397),
        (own({"rate": 64}), 16, 256),
        (rs.shaping_grid(settings=["discount_factor"]), 0.9, 1),
        (rs.hungry_thirsty(settings={"epsilon": 0}), 0, 0.1),
        (rs.skyline(settings=["bias_mutate_power"]), 0.2, 3.2),
    ],
)
def test_a_plain_number_has_the_documented_range(task, low, high):
    (setting,) = task.settings.values()
    assert (setting.at(-1), setting.at(1)) == pytest.approx((low, high))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: own({"rate": 1}), "rate is a plain 1"),
        (lambda: own({"pay": 0.5}), "pay is the name of both"),
        (lambda: own({"rate": "fast"}), "the setting rate must be a finite number"),
        (lambda: own(["rate"]), "must map names to values"),
        (lambda: own({}).with_settings(["rate"]), "there is no setting 'rate'"),
        (lambda: own({"rate": 0.5}, type("Deaf", (), {"step": 0, "set_rewards": 0})), "set_sett"),
        (lambda: own({"rate": 0.99}).with_settings({"rate": 99}), "from 0 to 1, not 99"),
        (lambda: rs.skyline(settings="conn_add_prob"), "a list of names"),
        (lambda: rs.hungry_thirsty(settings=["epsilom"]), "did you mean 'epsilon'"),
        (lambda: rs.hungry_thirsty(settings={"epsilon": rs.Reward(1, 0, 2)}), "from 0 to 1, not 2"),
        (lambda: rs.train(rs.hungry_thirsty(), {"discount_factor": 1.01}), "from 0 to 1, not 1.01"),
        (lambda: rs.train(own({"rate": 0.5}), rs.Table({2: {"rate": -1}})), "from 0 to 1, not -1"),
        (lambda: rs.train(own({"rate": rs.Reward(2, 1, 3)}), {"rate": 4}), "from 1 to 3, not 4"),
    ],
)
def test_a_mistake_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_class_is_given_its_settings_before_its_rewards():
    class Learner:
        def __init__(self, seed):
            self.heard = []
            self.set_settings = self.set_rewards = self.heard.append

        set_settings = set_rewards = None

        def step(self):
            return rs.Progress(0)

    learner = rs.train(own({"rate": 0.5}, Learner), rs.Table({2: {"rate": 0.1, "pay": 3}}))
    assert learner.heard == [{"rate": 0.5}, {"pay": 1}, {"rate": 0.1}, {"pay": 3}]


def test_a_search_moves_a_setting_and_its_controller_takes_it_home(tmp_path):
    task = own({"rate": 0.4})
    result = rs.evolve(task, budget=400, out=tmp_path / "run")
    assert result.verdict.outcome == "better"
    assert result.constants["rate"] > 0.5
    controller = rs.Controller.load(tmp_path / "run")
    steering = controller.start(["pay"])
    assert (list(steering.rewards), list(steering.settings)) == (["pay"], ["rate"])
    assert steering.rewards | steering.settings == pytest.approx(result.table.rows[0])
    assert task.with_rewards(result.constants).hand_tuned == result.constants
    with pytest.raises(ValueError, match="the schedule's setting rate must be from"):
        rs.train(own({"rate": rs.Reward(0.4, 0.3, 0.5)}), controller)


@pytest.mark.parametrize("name", MUTATION)
def test_a_mutation_rate_acts_as_it_does_in_the_config(name):
    def skyline(**options):
        return rs.skyline(generations=5, population=30, **options)

    busy = dataclasses.replace(SKYLINE_NEAT, node_add_prob=0.5)  # so that there are nodes to delete
    value = 0.9 if "power" not in name else 3.0
    steered = trained(skyline(neat=busy), {name: value})
    assert steered == trained(skyline(neat=busy.with_mutation({name: value})))
    assert steered != trained(skyline(neat=busy))


def test_settings_at_their_own_values_change_nothing():
    for make, names in [
        (rs.skyline, MUTATION),
        (rs.hungry_thirsty, RATES),
        (rs.shaping_grid, RATES),
    ]:
        plain, offered = make(generations=6), make(generations=6, settings=names)
        assert trained(plain)[1:] == trained(offered)[1:]


def test_a_life_learns_by_its_own_rates_whatever_its_neighbours_have(monkeypatch):
    rates = [
        {"learning_rate": 0.1 + at / 30, "discount_factor": 0.9, "epsilon": at / 40}
        for at in range(20)
    ]
    task = rs.hungry_thirsty(generations=2, settings=RATES)
    agents = task.learn([task.trial(task.for_schedule(x)[1], 5) for x in rates])
    for agent, each in zip(agents, rates, strict=True):
        steady = {"min_epsilon": each["epsilon"], "max_epsilon": each["epsilon"]}
        learning = dataclasses.replace(_hungry_thirsty.LEARNING, **each, **steady)
        monkeypatch.setattr(type(task), "learning", learning)
        assert np.array_equal(agent.q, rs.train(rs.hungry_thirsty(generations=2), seed=5).q)


def test_the_grid_is_shaped_with_the_discount_that_it_learns_by():
    grid = GridWorld((10, 10), step_reward=-1, goal_reward=-1, slip=0.2)
    shaped = shape_rewards(grid, -grid.distances / 0.8, 0.5)
    learning = dataclasses.replace(_shaping_grid.LEARNING, discount_factor=0.5)
    lives = Lives([make_sampler(shaped, np.arange(len(shaped.reward)))], [4], learning, 20)
    lives.advance(shaped.reward[None], 1)
    agent = rs.train(rs.shaping_grid(generations=1), {"weight": 1, "discount_factor": 0.5}, seed=4)
    np.testing.assert_allclose(agent.q, lives.q[0])


def count_nodes(genomes, config, rewards):
    for _, genome in genomes:
        genome.score = genome.fitness = len(genome.nodes)


@pytest.mark.parametrize("kind", ["gymnasium", "neat-python", "skyline-neat-python"])
def test_a_neat_in_python_breeds_by_its_settings(kind):
    def n_nodes(rate):
        options = {"generations": 4, "settings": {"node_add_prob": rate, "node_delete_prob": 0}}
        if kind == "gymnasium":
            learner = rs.GymNeat(population=12, elitism=0, max_stagnation=99)
            return len(rs.train(rover_task(learner=learner, **options)).genome.nodes)
        if kind == "neat-python":
            config = rs.NeatConfig(n_inputs=2, n_outputs=1, population=12, **files.FIXED)
            task = rs.neat_python_task(count_nodes, config, rewards={"unused": 1}, **options)
            return len(rs.train(task).winner.nodes)
        task = rs.skyline_neat_python(population=12, **options)
        (last,) = task.last_generations([task.trial(task.baseline, 1)])
        return max(len(genome.nodes) for genome in last)

    assert n_nodes(0) == (1 if kind == "neat-python" else 3) < n_nodes(1)
