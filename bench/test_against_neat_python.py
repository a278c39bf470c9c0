"""The engine against neat-python 2.0, on one core."""

import dataclasses
import statistics
import time

import neat
import numpy as np
import pytest

import rewardsmith as rs
from bench.conftest import ONE_CORE, core_seconds
from bench.peer import (
    CLASSES,
    SHARED_SKYLINE,
    XOR_CONFIG,
    our_config,
    xor_by_ask_and_tell,
    xor_by_script,
)
from rewardsmith import neat_compat
from rewardsmith.envs.skyline import HAND_TUNED, play

pytestmark = ONE_CORE

GENERATIONS = 50
BREEDINGS = 10
XOR_SEEDS = range(30)


def timed(work):
    start = time.process_time()
    result = work()
    return result, time.process_time() - start


def run_through(game, network):
    observe, activate, buttons, tick = game.observe, network.activate, game.buttons, game.tick
    game.reset()
    while tick(buttons(activate(observe()))):
        pass
    return game.outcome


def train_with_neat_python(level, seed):
    """Return the ticks simulated and the winner. As in ours, an elite is not run again."""
    game, config, ticks = rs.Game(level), SHARED_SKYLINE.to_neat_python(), []

    def eval_genomes(genomes, config):
        for _, genome in genomes:
            if genome.fitness is None:
                run = run_through(game, neat.nn.FeedForwardNetwork.create(genome, config))
                unused_ticks = level.tick_cap - run.ticks
                finish = HAND_TUNED["clear_bonus"] + HAND_TUNED["time_bonus"] * unused_ticks
                genome.fitness = (
                    run.max_px
                    + HAND_TUNED["checkpoint_bonus"] * run.checkpoints
                    + run.cleared * finish
                    - HAND_TUNED["death_penalty"] * run.deaths
                )
                ticks.append(run.ticks)

    winner = neat.Population(config, seed=seed).run(eval_genomes, GENERATIONS)
    return sum(ticks), rs.Genome.from_neat_python(winner, config)


def test_a_whole_training(benchmark, ratio):
    task = rs.skyline(generations=GENERATIONS)
    level = task.level_for(7)

    def train():
        trial = task.trial(task.baseline, 7)
        (agent,) = task.learn([trial])
        return trial.ticks, agent

    ticks, agent = benchmark.pedantic(train, rounds=10)
    (peer_ticks, winner), peer_seconds = timed(lambda: train_with_neat_python(level, 7))
    for outcome in (agent.outcome, *play(level, [winner])):
        assert outcome.max_px > level.length_px / 4  # both really learned
    ratio(
        ticks / benchmark.stats["min"],
        peer_ticks / peer_seconds,
        unit="ticks/s",
        target=700,
        work="a whole training of 50 generations, seed 7",
        against="with its own networks, stepping our game",
    )


@pytest.mark.parametrize("population", [150, 1000])
def test_breeding_and_speciation(benchmark, ratio, population):
    config = dataclasses.replace(SHARED_SKYLINE, population=population)
    fitness = np.random.default_rng(1).random((BREEDINGS, population)) * 1000

    def breed(engine):
        for row in fitness:
            engine.ask()
            engine.tell(row)
        return engine

    ours = benchmark.pedantic(breed, setup=lambda: ((rs.Neat(config, seed=1),), {}), rounds=20)

    peer, rows = neat.Population(config.to_neat_python(), seed=1), iter(fitness.tolist())

    def assign(genomes, config):
        for (_, genome), value in zip(genomes, next(rows), strict=True):
            genome.fitness = value

    _, peer_seconds = timed(lambda: peer.run(assign, BREEDINGS))
    our_size, peer_size = (
        statistics.mean(len(genome.nodes) + len(genome.connections) for genome in genomes)
        for genomes in (ours.ask(), peer.population.values())
    )
    assert our_size == pytest.approx(peer_size, rel=0.05)
    benchmark.extra_info.update(species=ours.n_species, peer_species=len(peer.species.species))
    n_bred = BREEDINGS * population
    ratio(
        n_bred / benchmark.stats["min"],
        n_bred / peer_seconds,
        unit="genomes/s",
        target=200,
        work=f"breeding and speciation, {population:,} genomes",
        against="with the same settings",
    )


def test_solving_xor(benchmark, ratio):
    config = our_config()
    threshold = neat_compat.Config(*CLASSES, XOR_CONFIG).fitness_threshold
    ours = benchmark.pedantic(
        lambda: [xor_by_ask_and_tell(config, seed, threshold) for seed in XOR_SEEDS], rounds=3
    )
    theirs, peer_seconds = timed(lambda: [xor_by_script(neat, seed) for seed in XOR_SEEDS])
    assert None not in ours
    benchmark.extra_info.update(generations=ours, peer_generations=theirs)
    n_seeds = len(XOR_SEEDS)
    ratio(
        n_seeds / benchmark.stats["min"],
        n_seeds / peer_seconds,
        unit="seeds/s",
        target=100,
        work="solving XOR",
        against="with the same config file",
    )


@pytest.mark.parametrize(
    "config",
    [
        pytest.param(rs.NeatConfig(n_inputs=2, n_outputs=1), id="2-1"),
        pytest.param(rs.NeatConfig(n_inputs=24, n_hidden=4, n_outputs=4), id="24-4-4"),
        pytest.param(
            rs.NeatConfig(n_inputs=10, n_hidden=2, n_outputs=2, recurrent=True), id="recurrent"
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::rewardsmith.ConfigWarning")
def test_activating_one_network_on_a_list(request, benchmark, ratio, config):
    genome = rs.Neat(config, seed=1).ask()[0].to_neat_python()
    kind = "RecurrentNetwork" if config.recurrent else "FeedForwardNetwork"
    ours, theirs = (
        getattr(library.nn, kind).create(genome, config.to_neat_python())
        for library in (neat_compat, neat)
    )
    samples = np.random.default_rng(1).uniform(-1, 1, (5000, config.n_inputs)).tolist()
    assert ours.activate(samples[0]) == pytest.approx(theirs.activate(samples[0]), abs=1e-5)

    def call(network):
        for inputs in samples:
            network.activate(inputs)

    benchmark.pedantic(call, (ours,), rounds=20)
    peer_seconds = core_seconds(lambda: call(theirs), repeats=5)
    n_calls = len(samples)
    ratio(
        n_calls / benchmark.stats["min"],
        n_calls / peer_seconds,
        unit="calls/s",
        target=5,
        work=f"one network's `activate` on a list, {request.node.callspec.id}",
        against="its own",
    )
