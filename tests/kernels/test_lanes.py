"""What a genome does in a lane depends on nothing else in the block."""

import dataclasses
import random

import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.envs.skyline import SKILLS, SKYLINE_NEAT, play
from rewardsmith.neat._kinds import ACTIVATIONS, AGGREGATIONS

LEVEL = rs.Level.built_in("district01")
EVERY_KIND = {
    "activation": rs.Choice("random", tuple(ACTIVATIONS), 0.2),
    "aggregation": rs.Choice("random", tuple(AGGREGATIONS), 0.2),
}


def motley(**changes):
    """Return a generation with many different topologies."""
    grown = {"population": 70, "node_add_prob": 0.7, "conn_add_prob": 0.9, "enable_rate": 0.2}
    neat = rs.Neat(dataclasses.replace(SKYLINE_NEAT, **grown, **changes), seed=5)
    chance = np.random.default_rng(0)
    for _ in range(12):
        neat.ask()
        neat.tell(chance.random(70))
    return neat.ask()


def play_alone(genome, skill, level=LEVEL):
    game, network = rs.Game(level), genome.network()
    while True:
        action = game.buttons(network.activate(game.observe()))
        for _ in range(SKILLS[skill]):
            if not game.tick(action):
                return game.outcome


@pytest.mark.parametrize("skill", SKILLS)
@pytest.mark.parametrize("changes", [{}, {"recurrent": True}, EVERY_KIND])
def test_an_outcome_is_the_same_alone_and_among_any_lane_mates(skill, changes):
    genomes = list(motley(**changes))
    alone = {genome: play_alone(genome, skill) for genome in genomes}
    assert len(set(alone.values())) > 5
    for count in (70, 33, 1):
        mates = random.Random(count).sample(genomes, count)
        assert play(LEVEL, mates, skill) == [alone[genome] for genome in mates]


def test_an_evolved_runner_plays_the_same_alone():
    agent = rs.train(rs.skyline(), seed=7)
    assert agent.outcome.cleared
    assert play_alone(agent.genome, "expert") == agent.outcome


@pytest.mark.parametrize("n_outputs", [1, 3, 7])
@pytest.mark.parametrize("connected_share", [0.02, 0.7])  # too few for a matrix, and enough
def test_only_a_connection_that_is_there_passes_on_an_infinity(n_outputs, connected_share):
    config = rs.NeatConfig(
        n_inputs=50,
        n_outputs=n_outputs,
        population=70,
        connected_share=connected_share,
        enabled_share=0.8,
        activation=rs.Choice("identity"),
    )
    neat = rs.Neat(config, seed=2)
    links = tuple(rs.Connection(-1 - at, 0, weight) for at, weight in enumerate([-0.0, 0.0, 1.0]))
    neat.amend({0: rs.Genome(50, n_outputs, neat.ask()[0].nodes, links)})
    samples = np.random.default_rng(1).normal(size=(4, 50)).astype(np.float32)
    samples[[1, 2, 3], [0, 1, 2]] = np.inf
    generation = neat.ask()
    alone = [[genome.network().activate(each) for each in samples] for genome in generation]
    assert np.isnan(alone[0]).any(axis=1).tolist() == [False, True, True, False]
    assert np.isfinite(np.float32(alone)[:, 1:]).mean() > 0.3
    np.testing.assert_array_equal(generation.activate(samples), np.float32(alone))


@pytest.mark.parametrize("recurrent", [False, True])
def test_infinities_in_a_lane_mates_inputs_do_not_leak_in(recurrent):
    generation = motley(**EVERY_KIND, recurrent=recurrent, connected_share=0.1)
    samples = np.random.default_rng(1).normal(size=(6, 16)).astype(np.float32)
    samples[:, 3] = np.inf
    networks = map(generation.network, range(len(generation)))
    alone = [[network.activate(sample) for sample in samples] for network in networks]
    assert np.isfinite(alone).mean() > 0.3
    np.testing.assert_array_equal(generation.activate(samples), np.float32(alone))
