"""A user's world gives the same outcomes compiled as in CPython, and as the game it copies."""

import copy
import dataclasses
import os
import runpy
import statistics
import subprocess
import sys
from pathlib import Path

import cloudpickle
import gymnasium
import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.kernels import core
from rewardsmith.kernels.fingerprint import fingerprint
from rewardsmith.kernels.portable.outcome import TERMS, TICKS
from rewardsmith.tasks.worlds import play
from rewardsmith.tasks.worlds._random import draw
from tests import skyline_world
from tests.kernels.cuda import maze

EXAMPLE = Path(__file__).parents[3] / "examples" / "numba_cartpole.py"
EPISODE_STREAM = 1 << 30


@pytest.fixture(scope="module")
def cartpole():
    task = runpy.run_path(str(EXAMPLE))["task"]
    task.rules.code()
    return task


def trained(task, seeds, rewards=None):
    trials = [task.trial(task.for_schedule(rewards or {})[1], seed) for seed in seeds]
    return trials, task.learn(trials)


def test_the_examples_cart_pole_is_gymnasiums(cartpole):
    genome = rs.Neat(cartpole.neat, seed=3).ask()[0]
    first, *states = play(cartpole.world, genome, seed=5)
    env, network = gymnasium.make("CartPole-v1").unwrapped, genome.network()
    env.reset()
    env.state = observation = np.array([first.x, first.speed, first.angle, first.spin])
    for state in states:
        action = int(network.activate(observation)[0] > 0.5)
        observation, _, terminated, _, _ = env.step(action)
        assert [state.x, state.speed, state.angle, state.spin] == pytest.approx(env.state)
        assert terminated == (state is states[-1])


def assert_compiled_outcomes_are_those_of_cpython(task, n_genomes):
    """Enough genomes fill the widest block, which then narrows."""
    neat = rs.Neat(dataclasses.replace(task.neat, population=n_genomes), seed=1)
    genomes = list(neat.ask())
    native, _ = task.rules.native()
    batch = core.GenomeBatch(native, genomes[0].shape, [each.to_native() for each in genomes])
    for genome, row in list(zip(genomes, batch.play(0, 11), strict=True))[::-7]:
        states = play(task.world, genome, seed=11)
        assert row[TICKS] == len(states) - 1
        assert row[TERMS + 1 :].tolist() == [getattr(states[-1], name) for name in task.rewards]


def test_a_vectorised_worlds_outcomes_are_those_of_cpython_in_any_lane(cartpole):
    assert cartpole.is_vectorised
    assert_compiled_outcomes_are_those_of_cpython(cartpole, 300)


@pytest.mark.heavy
def test_so_are_those_of_a_world_that_cannot_vectorise():
    task = maze.make_task()
    assert not task.is_vectorised
    assert_compiled_outcomes_are_those_of_cpython(task, 300)


def test_a_run_from_before_worlds_had_their_own_math_is_not_resumed(cartpole, tmp_path):
    earlier = copy.copy(cartpole)
    earlier.versions = rs.Task.versions
    rs.compare(earlier, {"tilt": 0}, seeds=2, out=tmp_path)
    with pytest.raises(ValueError, match="worlds version 1"):
        rs.resume(tmp_path, task=cartpole)


@pytest.mark.parametrize(("direction", "best"), [("max", max), ("min", min)])
def test_a_generation_scores_the_best_mean_over_shared_episodes(cartpole, direction, best):
    task = copy.copy(cartpole)
    task.generations, task.direction = 1, direction
    (trial,), (agent,) = trained(task, [9])
    starts = [core.hash_keys(9, EPISODE_STREAM, 0, episode) for episode in range(task.episodes)]
    lengths = [
        [play(task.world, genome, start)[-1].alive for start in starts]
        for genome in rs.Neat(task.neat, seed=9).ask()
    ]
    assert trial.scores == [agent.score] == [best(map(statistics.fmean, lengths))]
    assert trial.ticks == np.sum(lengths)
    assert task.record(trial).successes == []


def test_neat_learns_what_the_rewards_ask_for(cartpole):
    _, balancers = trained(cartpole, range(5))
    _, droppers = trained(cartpole, range(5), {"alive": -1})
    assert statistics.median(agent.play(seed=1)[-1].alive for agent in balancers) == 500
    assert statistics.median(agent.score for agent in droppers) < 250


@pytest.mark.heavy
def test_a_study_has_the_same_bytes_on_any_number_of_threads(cartpole):
    one, three = (rs.evolve(cartpole, seed=1, budget=60, workers=count) for count in (1, 3))
    assert one.stats == three.stats
    assert one.verdict == three.verdict


def test_a_task_and_its_agent_can_be_sent_to_another_process(cartpole):
    agent = rs.train(cloudpickle.loads(cloudpickle.dumps(cartpole)), seed=4)
    assert cloudpickle.loads(cloudpickle.dumps(agent)).genome == rs.train(cartpole, seed=4).genome


@pytest.mark.heavy
def test_skyline_runs_rules_as_a_users_world_train_as_the_built_in_does():
    task = copy.copy(skyline_world.task)
    task.generations = 25
    ours, our_agents = trained(task, [0, 1])
    theirs, their_agents = trained(rs.skyline(generations=25), [0, 1])
    for our, their in zip(ours, theirs, strict=True):
        assert (our.scores, our.successes) == (their.scores, their.successes)
        assert our.ticks > their.ticks  # the built-in skips lives that repeat
    assert [agent.genome for agent in our_agents] == [agent.genome for agent in their_agents]
    assert any(any(trial.successes) for trial in ours)


def test_random_numbers_are_splitmix64_with_the_right_moments():
    random = np.array([42], np.uint64)
    assert [draw(random) for _ in range(5)] == core.random_bits(42, 5)
    uniforms = [rs.uniform(random, 2, 5) for _ in range(2000)]
    assert 2 <= min(uniforms) < 2.02
    assert 4.98 < max(uniforms) < 5
    normals = [rs.normal(random, 1, 3) for _ in range(2000)]
    quartiles = statistics.NormalDist(1, 3).quantiles()
    assert statistics.quantiles(normals) == pytest.approx(quartiles, abs=0.25)


CACHED = """
import turtle, rewardsmith as rs
def reset(state, random): pass
def observe(state, inputs): pass
def step(state, outputs, random):
    state.x = turtle.worth()
    return True
world = rs.World(reset, observe, step, state={"x": float}, max_steps=1)
neat = rs.NeatConfig(n_inputs=1, n_outputs=1)
task = rs.WorldTask(world, neat, rewards={"x": 1}, score="x", generations=1)
print(rs.train(task).score, sum(hook.cache_hits for hook in task.rules.code().hooks))
"""


@pytest.mark.heavy
def test_compiled_code_is_reused_until_a_helpers_constant_changes(tmp_path):
    (tmp_path / "world.py").write_text(CACHED)

    def run(worth):  # the helper is the namesake of a standard module, which must not matter
        (tmp_path / "turtle.py").write_text(f"WORTH = {worth}\ndef worth(): return WORTH")
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, tmp_path / "world.py"], env=env, text=True)

    assert [run(1), run(1), run(20)] == ["1.0 0\n", "1.0 5\n", "20.0 0\n"]


def test_the_fingerprint_sees_closures_defaults_and_whole_arrays():
    def closing_over(value):
        return lambda: value

    changed = np.zeros(5000)
    changed[2500] = 1
    values = [1, 1.0, np.float32(1), np.zeros(5000), changed, (changed,), np.sin, np.cos, np.sum]
    values += [lambda x=1: x, lambda x=2: x, lambda x=2: -x]
    keys = [fingerprint(closing_over(value)) for value in values]
    assert len(set(keys) - {None}) == len(values)
    assert keys[4] == fingerprint(closing_over(changed.copy()))
    assert fingerprint(closing_over(object())) is None
