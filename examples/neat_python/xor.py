"""A neat-python script, moved to rewardsmith's engine by changing the line that imports it."""

from pathlib import Path

from rewardsmith import neat_compat as neat  # was: import neat

CASES = [([0.0, 0.0], 0.0), ([0.0, 1.0], 1.0), ([1.0, 0.0], 1.0), ([1.0, 1.0], 0.0)]


def eval_genomes(genomes, config):
    for _, genome in genomes:
        network = neat.nn.FeedForwardNetwork.create(genome, config)
        genome.fitness = 4.0
        for inputs, target in CASES:
            genome.fitness -= (network.activate(inputs)[0] - target) ** 2


if __name__ == "__main__":
    config = neat.Config(
        neat.DefaultGenome,
        neat.DefaultReproduction,
        neat.DefaultSpeciesSet,
        neat.DefaultStagnation,
        Path(__file__).with_name("xor.cfg"),
    )
    population = neat.Population(config, seed=1)
    population.add_reporter(neat.StdOutReporter(show_species_detail=True))
    winner = population.run(eval_genomes, 300)

    network = neat.nn.FeedForwardNetwork.create(winner, config)
    print(winner)
    print("XOR:", *(round(network.activate(inputs)[0]) for inputs, _ in CASES))
