"""Users' worlds against the built-in game and neat-python."""

import dataclasses
import runpy
from pathlib import Path

import gymnasium
import neat

import rewardsmith as rs
from bench.conftest import ONE_CORE, core_seconds
from bench.trainings import alone, ticks_of
from rewardsmith.neat.files import FIXED
from tests import skyline_world

pytestmark = ONE_CORE

EXAMPLES = Path(__file__).parents[1] / "examples"
CART_POLE_GENERATIONS = 15


def train(task, seeds):
    """Train on one thread with the hand-tuned rewards, and return the trials."""
    trials = [task.trial(task.baseline, seed) for seed in seeds]
    task.learn(trials)
    return trials


def test_skyline_rules_as_a_users_world(benchmark, ratio):
    """Eight whole trainings on District 01, breeding included and compilation not."""
    world, built_in, seeds = skyline_world.task, rs.skyline(), range(8)
    ours, theirs = train(world, seeds), train(built_in, seeds)
    assert [each.scores for each in ours] == [each.scores for each in theirs]
    benchmark.pedantic(train, (world, seeds), rounds=3)
    peer = ticks_of(theirs) / core_seconds(lambda: train(built_in, seeds))
    ratio(
        ticks_of(ours) / benchmark.stats["min"],
        peer,
        unit="ticks/s",
        target=0.5,
        work="Skyline Run's rules as a Numba world",
        against="the built-in",
    )


def train_with_neat_python(config, seed):
    """Return the steps simulated and the last generation's best length."""
    env = gymnasium.make("CartPole-v1").unwrapped  # its wrappers would only slow the peer down
    lengths = []

    def eval_genomes(genomes, config):
        start = len(lengths)
        lengths.append([])
        for _, genome in genomes:
            activate = neat.nn.FeedForwardNetwork.create(genome, config).activate
            observation, _ = env.reset(seed=start)
            steps, fallen = 0, False
            while steps < 500 and not fallen:
                push = int(activate(observation.tolist())[0] > 0.5)
                observation, _, fallen, _, _ = env.step(push)
                steps += 1
            genome.fitness = steps
            lengths[-1].append(steps)

    neat.Population(config.to_neat_python(), seed=seed).run(eval_genomes, CART_POLE_GENERATIONS)
    return sum(map(sum, lengths)), max(lengths[-1])


def test_a_cart_pole_world_against_neat_python_on_gymnasium(benchmark, ratio):
    """Three trainings, one after another, of 150 genomes with the same settings and reward."""
    world = runpy.run_path(str(EXAMPLES / "numba_cartpole.py"))["world"]
    config, seeds = dataclasses.replace(rs.NeatConfig(n_inputs=4, n_outputs=1), **FIXED), range(3)
    task = rs.WorldTask(
        world, config, rewards={"alive": 1}, score="alive", generations=CART_POLE_GENERATIONS
    )
    ours = benchmark.pedantic(alone, (task, seeds), rounds=5, warmup_rounds=1)
    theirs = []
    seconds = core_seconds(
        lambda: theirs.extend(train_with_neat_python(config, seed) for seed in seeds), repeats=1
    )
    assert [trial.scores[-1] for trial in ours] == [best for _, best in theirs] == [500] * 3
    peer = sum(steps for steps, _ in theirs) / seconds
    ratio(
        ticks_of(ours) / benchmark.stats["min"],
        peer,
        unit="steps/s",
        target=100,
        work="a cart-pole world",
        against="neat-python on Gymnasium's CartPole",
    )
    ratio(
        3 / benchmark.stats["min"],
        3 / seconds,
        unit="trainings/s",
        target=100,
        work="its whole trainings",
        against="the same",
    )
