"""What scripts do to a population, its config and its checkpoints works, or is refused by name."""

import copy
import pickle
import random
import threading

import neat
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from examples.neat_python.xor import eval_genomes
from rewardsmith import neat_compat
from tests.neat.scripts import CLASSES, config_file, their_config

pytestmark = pytest.mark.filterwarnings("ignore::rewardsmith.ConfigWarning")

restore = neat_compat.Checkpointer.restore_checkpoint


def started(folder, n_generations=2, library=neat_compat, **changes):
    config = their_config(folder, **{"pop_size": 40, "no_fitness_termination": True} | changes)
    population = library.Population(config, seed=1)
    population.run(eval_genomes, n_generations)
    return population


def genes(population):
    config = population.config
    return [rs.Genome.from_neat_python(x, config) for x in population.population.values()]


def saved(population, folder):
    saver = neat_compat.Checkpointer(None, filename_prefix=f"{folder}/saved-")
    saver.save_checkpoint(population.config, population.population, population.species, 0)
    return folder / "saved-0"


@pytest.mark.parametrize("library", [neat, neat_compat])
@pytest.mark.parametrize("is_mid_run", [False, True])
def test_a_change_of_config_shapes_the_next_breeding_as_in_neat_python(
    tmp_path, library, is_mid_run
):
    def change(config):
        config.pop_size = 61
        config.genome_config.activation_options[:] = ["relu"]
        config.genome_config.activation_mutate_rate = 1
        config.reproduction_config.elitism = 0
        config.species_set_config.compatibility_threshold = 0.5

    def evaluate(genomes, config):
        assert len(genomes) == 40
        eval_genomes(genomes, config)
        if is_mid_run:
            change(config)

    population = started(tmp_path, library=library, compatibility_threshold=99)
    if not is_mid_run:
        change(population.config)
    population.run(evaluate, 1)
    assert [genome.nodes[0].activation for genome in genes(population)] == ["relu"] * 61
    assert len(population.species.species) > 5


def test_a_change_that_is_taken_back_changes_no_genome(tmp_path):
    touched, plain = started(tmp_path), started(tmp_path)
    for size in (90, 40):
        touched.config.pop_size = size
        touched.follow_script()
    for each in (touched, plain):
        each.run(eval_genomes, 3)
    assert genes(touched) == genes(plain)


@given(st.lists(st.tuples(st.integers(1, 50), st.integers(1, 4)), min_size=1, max_size=2))
def test_any_sizes_leave_a_sound_population(tmp_path_factory, changes):
    folder = tmp_path_factory.getbasetemp()
    population = started(folder, compatibility_threshold=1)
    for size, elitism in changes:
        population.config.pop_size, population.config.reproduction_config.elitism = size, elitism
        population.run(eval_genomes, 1)
        members = [key for x in population.species.species.values() for key in x.members]
        assert sorted(members) == sorted(population.population)
        assert len(members) == size
        assert genes(restore(saved(population, folder))) == genes(population)


@pytest.mark.parametrize("size", [25, 90])
def test_the_best_genome_outlives_a_change_of_size(tmp_path, size):
    population = started(tmp_path)
    population.config.pop_size = size
    best = population.run(eval_genomes, 1)
    assert str(population.population[best.key]) == str(best)


@pytest.mark.parametrize(
    "twin_of", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_goes_on_as_the_original_does(tmp_path, twin_of):
    population = started(tmp_path, 5)
    twin = twin_of(population)
    assert twin.run(eval_genomes, 4).fitness == population.run(eval_genomes, 4).fitness
    assert (genes(twin), list(twin.population)) == (genes(population), list(population.population))


def test_an_edit_of_a_genome_passes_to_its_children(tmp_path):
    def teach(genomes, config):
        for _, genome in genomes:
            genome.nodes[0].response, genome.fitness = 7.0, 0.0

    population = started(tmp_path)
    population.run(teach, 1)
    assert {genome.nodes[0].response for genome in genes(population)} == {7}


@pytest.mark.parametrize("count", [1, 40, 55])
@pytest.mark.parametrize("speciates", [False, True])
def test_genomes_that_a_script_puts_in_are_the_parents(tmp_path, count, speciates):
    population = started(tmp_path)
    founder = rs.Genome(2, 1, (rs.Node(0, response=7), rs.Node(900)), ())
    population.population = {5000 + at: founder.to_neat_python(5000 + at) for at in range(count)}
    if speciates:
        population.species.speciate(population.config, population.population, 2)
        assert population.species.genome_to_species.keys() == population.population.keys()
    population.run(eval_genomes, 1)
    assert [genome.nodes[0].response for genome in genes(population)] == [7] * 40
    assert min(population.population) >= 5000
    assert genes(restore(saved(population, tmp_path))) == genes(population)


def test_a_checkpoint_keeps_the_scripts_own_attributes_and_random_numbers(tmp_path):
    class Mine(neat_compat.Config): ...

    config = Mine(*CLASSES, config_file(tmp_path), config_information={"track": (1, 2.5)})
    config.laps, config.genome_config.label = 3, "é"
    file = saved(neat_compat.Population(config, None, 1), tmp_path)
    drawn = random.random()
    again = restore(file).config
    assert (again.laps, again.genome_config.label, random.random()) == (3, "é", drawn)
    assert again.config_information == {"track": (1, 2.5)}


def test_a_new_config_replaces_the_saved_one_and_is_asked_for_if_that_is_not_whole(tmp_path):
    population = started(tmp_path)
    population.config.lock = threading.Lock()
    file = saved(population, tmp_path)
    with pytest.raises(ValueError, match=r"config\.lock is not plain data.*new_config"):
        restore(file)
    resumed = restore(file, new_config=their_config(tmp_path, pop_size=70))
    assert genes(resumed) == genes(population)
    resumed.run(eval_genomes, 1)
    assert (resumed.generation, len(resumed.population)) == (3, 70)
    task = rs.neat_python_task(print, population.config, rewards={"a": 1}, generations=1)
    with pytest.raises(ValueError, match=r"config\.lock cannot be copied"):
        rs.train(task)


def test_what_cannot_work_is_refused_by_name(tmp_path):
    population, wider = started(tmp_path), their_config(tmp_path, num_inputs=3)
    network = neat_compat.nn.FeedForwardNetwork.create(population.best_genome, population.config)
    for name, attempt in {
        "reproduction": lambda: population.reproduction,
        "generation": lambda: setattr(population, "generation", 0),
        "species": lambda: setattr(population, "species", None),
        "indexer": lambda: population.species.indexer,
        "initial_state": lambda: neat_compat.Population(wider, ({}, None, 3)),
        "num_inputs": lambda: restore(saved(population, tmp_path), wider),
        "values": lambda: network.values,
    }.items():
        with pytest.raises(ValueError, match=f"{name}.* is not supported.*neat_python_task"):
            attempt()


def test_all_of_neat_pythons_other_names_are_there(tmp_path):
    assert neat_compat.population.CompleteExtinctionException is neat.CompleteExtinctionException
    assert neat_compat.config.ConfigParameter is neat.config.ConfigParameter
    assert neat_compat.__version__ == neat.__version__
    ours, theirs = started(tmp_path), started(tmp_path, library=neat)
    for part, other in ((ours, theirs), (ours.species, theirs.species)):
        lacking = {name for name in dir(other) if name[0] != "_"} - set(dir(part))
        assert lacking <= {"parse_config", "write_config"}  # which are called on the class
    assert b"rewardsmith" not in pickle.dumps(ours.config).replace(bytes(tmp_path), b"")
    kind = neat_compat.nn.FeedForwardNetwork
    level = kind.create(ours.best_genome, ours.config, unique_value=0.5)
    assert {weight for *_, links in level.node_evals for _, weight in links} == {0.5}
    assert kind([-1, -2], [0], level.node_evals).activate([1, 0]) == level.activate([1, 0])
