"""What the comparisons with neat-python share."""

import dataclasses
import warnings
from pathlib import Path

import neat
import numpy as np

import rewardsmith as rs
from examples.neat_python.xor import CASES
from rewardsmith import neat_compat
from rewardsmith.envs.skyline import SKYLINE_NEAT
from rewardsmith.neat.files import FIXED

EXAMPLES = Path(__file__).parents[1] / "examples" / "neat_python"
CLASSES = (
    neat.DefaultGenome,
    neat.DefaultReproduction,
    neat.DefaultSpeciesSet,
    neat.DefaultStagnation,
)
XOR_CONFIG = EXAMPLES / "xor.cfg"
XOR_LIMIT = 1000  # generations

# Skyline Run's settings, with neat-python's ways where it has no key.
SHARED_SKYLINE = dataclasses.replace(SKYLINE_NEAT, **FIXED)


def our_config(path=XOR_CONFIG):
    with warnings.catch_warnings(action="ignore", category=rs.ConfigWarning):
        return rs.NeatConfig.from_file(path)


def generations_to_solve(library, path, seed, fitness_of, limit):
    """Run one script on `neat` or `neat_compat`. Count its generations; None if too many."""
    config = library.Config(*CLASSES, str(path))
    feed_forward = config.genome_config.feed_forward
    kind = library.nn.FeedForwardNetwork if feed_forward else library.nn.RecurrentNetwork

    def eval_genomes(genomes, config):
        for _, genome in genomes:
            genome.fitness = fitness_of(kind.create(genome, config))

    population = library.Population(config, seed=seed)
    winner = population.run(eval_genomes, limit)
    return population.generation + 1 if winner.fitness >= config.fitness_threshold else None


def xor_fitness(network):
    fitness = 4.0
    for inputs, target in CASES:
        fitness -= (network.activate(inputs)[0] - target) ** 2
    return fitness


def xor_by_script(library, seed):
    return generations_to_solve(library, XOR_CONFIG, seed, xor_fitness, XOR_LIMIT)


def xor_by_ask_and_tell(config, seed, threshold):
    inputs = np.array([inputs for inputs, _ in CASES], dtype=np.float32)
    targets = np.array([[target] for _, target in CASES])
    engine = rs.Neat(config, seed=seed)
    while engine.generation < XOR_LIMIT:
        engine.tell(4 - ((engine.ask().activate(inputs) - targets) ** 2).sum(axis=(1, 2)))
        if engine.best_fitness >= threshold:
            return engine.generation
    return None


LIBRARIES = {"rewardsmith": neat_compat, "neat-python": neat}
