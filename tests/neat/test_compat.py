"""neat-python's scripts on our engine."""

import pickle
import random
import runpy

import neat
import neat.export
import pytest

import rewardsmith as rs
from examples.neat_python.xor import CASES, eval_genomes
from rewardsmith import neat_compat
from tests.neat.scripts import CLASSES, EXAMPLES, config_file, their_config

pytestmark = pytest.mark.filterwarnings("ignore:datetime.datetime.utcnow")


def genes(population):
    config = population.config
    return [rs.Genome.from_neat_python(x, config) for x in population.population.values()]


def test_the_example_solves_xor(capsys):
    runpy.run_path(str(EXAMPLES / "xor.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "meets fitness threshold" in printed
    assert printed.endswith("XOR: 0 1 1 0\n")


def test_a_winner_from_here_runs_there_from_a_pickle_that_needs_nothing_of_ours(tmp_path):
    config = their_config(tmp_path, seed=3)
    winner = neat_compat.Population(config).run(eval_genomes)
    network = neat_compat.nn.FeedForwardNetwork.create(winner, config)
    pickled = pickle.dumps((winner, network))
    assert b"rewardsmith" not in pickled
    genome, their_network = pickle.loads(pickled)
    for each in (their_network, neat.nn.FeedForwardNetwork.create(genome, config)):
        error = sum((each.activate(inputs)[0] - target) ** 2 for inputs, target in CASES)
        assert 4 - error == pytest.approx(genome.fitness, abs=1e-4)
    assert genome.fitness >= 3.9
    assert neat.export.export_network_json(network).count('"from"') >= 3


def test_a_winner_from_there_seeds_a_population_here(tmp_path):
    config = their_config(tmp_path, pop_size=40)
    winner = neat.Population(config, seed=1).run(eval_genomes, 8)
    seeded = neat_compat.Population(config, seed=1, genomes=[winner])
    first = next(iter(seeded.population.values()))
    seeded.run(eval_genomes, 1)
    assert first.fitness == winner.fitness
    assert first.connections.keys() == winner.connections.keys()


def test_a_run_follows_from_any_of_neat_pythons_three_ways_of_seeding(tmp_path):
    plain = their_config(tmp_path, pop_size=40)
    by_argument = genes(neat_compat.Population(plain, seed=5))
    assert genes(neat_compat.Population(their_config(tmp_path, pop_size=40, seed=5))) == by_argument
    by_random = []
    for seed in (1, 1, 2):
        random.seed(seed)
        by_random.append(genes(neat_compat.Population(plain)))
    assert by_random[0] == by_random[1] != by_random[2]


@pytest.mark.parametrize(
    ("criterion", "endless", "n_told"), [("max", False, 1), ("min", False, 4), ("max", True, 6)]
)
def test_the_threshold_stops_a_run_as_the_config_says(tmp_path, criterion, endless, n_told):
    config = their_config(tmp_path, fitness_criterion=criterion, no_fitness_termination=endless)
    population = neat_compat.Population(config, seed=1)

    def rising(genomes, _):
        for index, (_, genome) in enumerate(genomes):
            genome.fitness = population.generation + (3 if index == 7 else 0)

    population.run(rising, 6)
    assert population.generation == n_told


def test_what_a_script_changes_after_reading_its_config_counts(tmp_path):
    config = their_config(tmp_path, pop_size=0, activation_default="relu")
    with pytest.raises(ValueError, match=r"test\.cfg, line 4: pop_size = 0"):
        neat_compat.Population(config)
    config.pop_size, config.genome_config.num_hidden = 44, 2
    genomes = genes(neat_compat.Population(config, seed=1))
    assert [[node.activation for node in x.nodes] for x in genomes] == [["relu"] * 3] * 44


def test_reporters_see_species_and_elites_keep_their_keys(tmp_path):
    config = their_config(tmp_path, compatibility_threshold=1.5, no_fitness_termination=True)
    population, statistics = (
        neat_compat.Population(config, seed=1),
        neat_compat.StatisticsReporter(),
    )
    population.add_reporter(statistics)
    for _ in range(5):
        old = population.population
        population.run(eval_genomes, 1)
        elites = old.keys() & population.population.keys()
        assert max(old.values(), key=lambda genome: genome.fitness).key in elites
        assert all(str(old[key]) == str(population.population[key]) for key in elites)
    sizes = statistics.get_species_sizes()
    assert [sum(row) for row in sizes] == [150] * 5
    assert len(sizes[-1]) > 1
    assert statistics.best_genome().fitness == population.best_genome.fitness


def test_a_checkpoint_resumes_exactly(tmp_path):
    population = neat_compat.Population(their_config(tmp_path, pop_size=60), seed=1)
    population.add_reporter(neat_compat.Checkpointer(4, filename_prefix=f"{tmp_path}/saved-"))
    winner = population.run(eval_genomes, 7)
    resumed = neat_compat.Checkpointer.restore_checkpoint(tmp_path / "saved-4")
    assert resumed.run(eval_genomes, 3).fitness == winner.fitness
    assert (resumed.generation, genes(resumed)) == (7, genes(population))


def test_a_network_is_of_the_kind_asked_for_and_has_the_scripts_edits(tmp_path):
    config = their_config(tmp_path, num_hidden=1, initial_connection="full")
    genome = neat_compat.Population(config, seed=1).population[1]
    for _ in range(2):
        for kind in ("FeedForwardNetwork", "RecurrentNetwork"):
            ours, theirs = (getattr(x.nn, kind).create(genome, config) for x in (neat_compat, neat))
            for inputs, _ in CASES:
                assert ours.activate(inputs) == pytest.approx(theirs.activate(inputs), abs=1e-5)
        genome.nodes[0].activation = "identity"


@pytest.mark.parametrize("fitness", [None, float("nan"), "3"])
def test_a_missing_fitness_names_the_genome(tmp_path, fitness):
    def careless(genomes, config):
        eval_genomes(genomes, config)
        genomes[4][1].fitness = fitness

    with pytest.raises(ValueError, match="genome 5 needs a finite fitness"):
        neat_compat.Population(their_config(tmp_path), seed=1).run(careless, 1)


def test_a_custom_class_is_pointed_to_the_other_adapter(tmp_path):
    class Lander(neat.DefaultGenome): ...

    with pytest.raises(ValueError, match=r"Lander is a custom class.*neat_python_task"):
        neat_compat.Config(Lander, *CLASSES[1:], config_file(tmp_path))
