"""Tasks that neat-python trains."""

import copy
import pickle
import random
import runpy

import cloudpickle
import neat
import pytest

import rewardsmith as rs
from rewardsmith.envs import restore_task
from rewardsmith.envs.skyline import play
from tests.neat.scripts import EXAMPLES, config_file, their_config


def noisy_bias(genomes, config, rewards):
    for _, genome in genomes:
        genome.score = genome.nodes[0].bias + random.random()
        genome.fitness = rewards["gain"] * genome.score


def task_of(config, evaluate=noisy_bias, **options):
    return rs.neat_python_task(
        evaluate, config, rewards={"gain": 1}, generations=6, period=1, **options
    )


def gains(*values):
    return rs.Table({at: {"gain": value} for at, value in enumerate(values)})


def test_the_example_balances_the_pole(capsys):
    runpy.run_path(str(EXAMPLES / "cart_pole.py"), run_name="__main__")
    assert capsys.readouterr().out == "Steps balanced: 500\n"


def test_a_training_repeats_from_its_seed_and_leaves_random_alone(tmp_path):
    config = their_config(tmp_path, pop_size=20, node_add_prob=1, seed=9)
    task = task_of(config)
    first = str(rs.train(task, seed=1).winner)
    neat.Population(config).run(lambda *given: noisy_bias(*given, {"gain": 0}), 2)  # uses keys up
    before = random.getstate()
    assert str(rs.train(task, seed=1).winner) == first != str(rs.train(task, seed=2).winner)
    assert random.getstate() == before
    assert not config.no_fitness_termination


def test_learners_that_take_turns_or_are_copied_keep_their_own_course(tmp_path):
    make = task_of(config_file(tmp_path, pop_size=20)).train
    alone, first, second = make(1), make(1), make(2)
    for learner in (alone, first, second):
        learner.set_rewards({"gain": 1})
    expected = [alone.step() for _ in range(4)]
    found = [(second.step(), first.step())[1] for _ in range(2)]
    for twin in copy.deepcopy(first), pickle.loads(cloudpickle.dumps(first)), first:
        assert [*found, twin.step(), twin.step()] == expected


@pytest.mark.parametrize(("direction", "sign"), [("max", 1), ("min", -1)])
def test_falling_rewards_are_not_stagnation_nor_high_ones_a_solution(tmp_path, direction, sign):
    changes = {"max_stagnation": 2, "species_elitism": 0, "compatibility_threshold": 99}
    seen = []

    def improving(genomes, config, rewards):
        seen.append((rewards["gain"], {key for key, _ in genomes}))
        for key, genome in genomes:
            genome.score, genome.fitness = sign * len(seen), rewards["gain"] + key / 1000

    task = task_of(config_file(tmp_path, pop_size=10, **changes), improving, direction=direction)
    learner = rs.train(task, gains(60, 50, 40, 30, 20, 10))
    assert [gain for gain, _ in seen] == [60, 50, 40, 30, 20, 10]
    assert all(seen[at][1] & seen[at + 1][1] for at in range(5))  # elites, so no extinction
    assert learner.winner.score == sign * 6


def test_rising_rewards_do_not_hide_stagnation(tmp_path):
    changes = {"max_stagnation": 2, "species_elitism": 0, "compatibility_threshold": 99}
    seen = []

    def stuck(genomes, config, rewards):
        seen.append({key for key, _ in genomes})
        for _, genome in genomes:
            genome.score, genome.fitness = 0, rewards["gain"]

    task = task_of(config_file(tmp_path, pop_size=10, **changes), stuck)
    winner = rs.train(task, gains(1, 2, 3, 4, 5, 6)).winner
    assert [bool(seen[at] & seen[at + 1]) for at in range(5)] == [True, True, False, True, True]
    assert winner.fitness == 1  # from the first generation, which no later one beat


def test_custom_functions_run_there(tmp_path):
    config = their_config(
        tmp_path, pop_size=10, activation_default="Twice", activation_options="Twice"
    )
    config.genome_config.add_activation("Twice", lambda z: 2 * z)
    config.genome_config.node_add_prob = 0
    learner = rs.train(task_of(config))
    network = neat.nn.FeedForwardNetwork.create(learner.winner, learner.config)
    assert network.activate([0, 0]) == [2 * learner.winner.nodes[0].bias]


def test_a_function_that_sets_no_score_is_told_so(tmp_path):
    def old_style(genomes, config, rewards):
        for _, genome in genomes:
            genome.fitness = 1

    with pytest.raises(ValueError, match="genome 1 needs a finite score, not None"):
        rs.train(task_of(config_file(tmp_path), old_style))


def test_neat_python_trains_skyline_run_with_our_rollouts():
    task = rs.skyline_neat_python(generations=4, population=40, rewards={"death_penalty": 30})
    agent = rs.train(task, seed=3)
    assert play(task.level_for(3), [agent.genome]) == [agent.outcome]
    assert agent.outcome.max_px > 500
    assert rs.train(restore_task(task.spec()), seed=3) == agent
    assert rs.train(task, {"death_penalty": -5000}, seed=3) != agent


def test_its_last_generation_is_the_one_that_neat_python_bred():
    task = rs.skyline_neat_python(generations=3, population=20)
    trials = [task.trial(task.baseline, 1) for _ in range(2)]
    task.learn(trials[:1])
    (genomes,) = task.last_generations(trials[1:])
    assert trials[0].scores == trials[1].scores
    assert max(run.max_px for run in play(task.level_for(1), genomes)) == trials[0].scores[-1]
