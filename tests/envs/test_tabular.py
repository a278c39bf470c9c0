"""The two tabular tasks: their papers' results, and the search on top of them."""

import hashlib
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.envs.hungry_thirsty import LAYOUTS, hungry_thirsty_world
from rewardsmith.kernels import usable
from tests.trainings import train_on_seeds

UP, DOWN, LEFT, RIGHT, EAT, DRINK = range(6)
BEST_IN_THE_PAPER = {"hungry_thirsty": -0.05, "hungry": -0.01, "thirsty": 1.0, "neither": 0.5}


def trainings(task, schedule, n_seeds):
    return train_on_seeds(task, schedule, range(n_seeds), workers=1)


def state(x, y, hungry=True, thirsty=True):
    return (2 * (not hungry) + (not thirsty)) * 36 + 6 * y + x


def outcomes(world, origin, action):
    row = (world.state == origin) & (world.action == action)
    return dict(zip(world.next_state[row].tolist(), world.probability[row].round(9), strict=True))


def test_hungry_thirsty_has_the_papers_walls():
    world = hungry_thirsty_world(*LAYOUTS[0])

    def blocked(x, y, action):
        return outcomes(world, state(x, y), action) == {state(x, y): 1}

    inner = [(x, y) for x in range(6) for y in range(5)]
    assert [(x, y) for x, y in inner if blocked(x, y, DOWN)] == [(x, 2) for x in range(5)]
    assert [(x, y) for y, x in inner if blocked(x, y, RIGHT)] == [(2, y) for y in (1, 2, 3, 5)]
    assert all(blocked(x, y, DOWN) == blocked(x, y + 1, UP) for x, y in inner)
    assert all(blocked(x, y, RIGHT) == blocked(x + 1, y, LEFT) for y, x in inner)


def test_eating_needs_food_and_no_thirst_and_lasts_one_step():
    world = hungry_thirsty_world(food=(0, 0), water=(0, 5))
    assert outcomes(world, state(0, 0), EAT) == {state(0, 0): 1}
    assert outcomes(world, state(0, 0), DRINK) == {state(0, 0): 1}
    assert outcomes(world, state(5, 0), DRINK) == {state(5, 0, thirsty=False): 1}
    assert outcomes(world, state(0, 0, thirsty=False), EAT) == {
        state(0, 0, hungry=False): 0.1,
        state(0, 0, hungry=False, thirsty=False): 0.9,
    }
    assert outcomes(world, state(5, 0, thirsty=False), EAT) == {
        state(5, 0): 0.1,
        state(5, 0, thirsty=False): 0.9,
    }
    assert outcomes(world, state(0, 0, hungry=False), DOWN) == {state(0, 1): 0.9, state(0, 0): 0.1}


def test_the_papers_reward_feeds_far_better_than_fitness_itself():
    task = rs.hungry_thirsty()
    plain, best = (trainings(task, each, 600) for each in ({}, BEST_IN_THE_PAPER))
    assert {(each.ticks, len(each.scores)) for each in best} == {(75_000, 25)}
    assert all(each.objective == sum(each.scores) for each in best)
    assert np.mean([each.objective for each in plain]) == pytest.approx(400, abs=200)
    assert np.mean([each.objective for each in best]) == pytest.approx(8250, rel=0.12)


def test_seeds_cycle_through_the_twelve_layouts():
    task = rs.hungry_thirsty(generations=1)
    marks = [frozenset(rs.train(task, seed=seed).panels()[0].marks.items()) for seed in range(24)]
    assert len(set(marks)) == 12
    assert marks[:12] == marks[12:]


def test_a_well_fed_agent_is_drawn_drinking_and_eating():
    both, hungry, *_ = rs.train(rs.hungry_thirsty(), BEST_IN_THE_PAPER, seed=0).panels()
    assert both.marks == {(0, 0): "food", (0, 5): "water"}
    assert (both.actions[0][5], hungry.actions[0][0]) == ("drink", "eat")


@pytest.mark.parametrize(("weight", "steps"), [(0, 100), (0.5, 50), (1, 26)])
def test_shaping_ends_near_the_steps_in_the_papers_figure(weight, steps):
    runs = trainings(rs.shaping_grid(), {"weight": weight}, 40)
    assert np.mean([each.scores[-1] for each in runs]) == pytest.approx(steps, rel=0.08)
    assert all(each.ticks == round(20 * sum(each.scores)) for each in runs)


def test_a_new_weight_applies_from_its_generation():
    task = rs.shaping_grid()
    (plain,), (late,) = (
        trainings(task, each, 1) for each in ({}, rs.Table({0: {}, 5: {"weight": 1}}))
    )
    assert late.scores[:5] == plain.scores[:5]
    assert late.scores[-1] < plain.scores[-1] / 2


@pytest.mark.parametrize("make", [rs.hungry_thirsty, rs.shaping_grid])
@pytest.mark.heavy
def test_a_quick_search_is_better_and_repeats_with_other_workers(make, tmp_path):
    assert rs.evolve(make(), seed=1, workers=1).verdict.outcome == "better"
    stored = rs.evolve(make(generations=6), budget=60, workers=3, out=tmp_path / "run")
    assert stored.stats == rs.evolve(make(generations=6), budget=60, workers=1).stats
    assert rs.verify(tmp_path / "run") is None


@pytest.mark.parametrize("isa", usable())
def test_every_instruction_set_gives_the_recorded_bytes(isa):
    script = (
        "import rewardsmith as rs\n"
        "for task in rs.hungry_thirsty(generations=3), rs.shaping_grid(generations=3):\n"
        "    trials = [task.trial(rs.Table({0: task.hand_tuned}), seed) for seed in range(21)]\n"
        "    print([agent.q.tobytes().hex() for agent in task.learn(trials)])"
    )
    environment = os.environ | {"REWARDSMITH_ISA": isa}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert hashlib.sha256(printed.encode()).hexdigest()[:16] == "0ac967ed4302df10"


def test_the_command_trains_by_the_tasks_name(command):
    options = "--task", "shaping-grid", "--reward", "weight=1", "--seed", 0, "--json"
    (expected,) = trainings(rs.shaping_grid(), {"weight": 1}, 1)
    assert json.loads(command("train", *options).stdout)["scores"] == expected.scores
