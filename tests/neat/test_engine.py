"""NEAT itself, through `rs.Neat`."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from tests.xor import FITNESSES, generations_to_solve

STILL = rs.Trait(mutate_rate=0, replace_rate=0)
NO_MUTATION = {
    "weight": STILL,
    "bias": STILL,
    "enable_rate": 0,
    **dict.fromkeys(["node_add_prob", "node_delete_prob", "conn_add_prob", "conn_delete_prob"], 0),
}


def neat(seed=1, **settings):
    return rs.Neat(rs.NeatConfig(**{"n_inputs": 3, "n_outputs": 2} | settings), seed=seed)


def history(population, fitness, generations=15):
    seen = []
    for number in range(generations):
        seen.append(list(population.ask()))
        population.tell(fitness(number))
    return seen


def whole_numbers(generation):
    return np.random.default_rng(generation).integers(0, 50, 40)


@pytest.mark.parametrize("fitness", FITNESSES)
def test_the_defaults_solve_xor_on_every_seed_faster_than_the_paper(fitness):
    generations = [generations_to_solve(seed, fitness) for seed in range(100)]
    assert None not in generations
    assert mean(generations) <= 32


@given(
    population=st.integers(1, 40),
    elitism=st.integers(0, 45),
    min_species_size=st.integers(0, 45),
    compatibility_threshold=st.sampled_from([0, 0.5, 100]),
    max_stagnation=st.integers(1, 3),
    species_elitism=st.integers(0, 2),
    size_inertia=st.sampled_from([0, 0.5, 1]),
    species_fitness_func=st.sampled_from(["max", "min", "mean", "median", "median2"]),
    connected_share=st.sampled_from([0, 0.5, 1]),
    recurrent=st.booleans(),
    spread=st.sampled_from([0, 1e-300, 1, 1e299]),
)
def test_a_population_keeps_its_size_and_every_genome_is_sound(spread, **settings):
    population = neat(node_add_prob=0.6, node_delete_prob=0.3, conn_delete_prob=0.3, **settings)
    chance = np.random.default_rng(0)
    # Making a Genome checks it for cycles, repeats and dangling connections.
    seen = history(population, lambda _: spread * chance.random(settings["population"]), 10)
    assert {len(each) for each in seen} == {settings["population"]}


@pytest.mark.parametrize("measure", ["max", "mean"])
@pytest.mark.parametrize(("offset", "factor"), [(1000, 1), (-1000, 1), (0, 2**-20)])
def test_the_offset_and_unit_of_fitness_change_nothing(measure, offset, factor):
    settings = {"population": 40, "max_stagnation": 3, "species_fitness_func": measure}
    plain = history(neat(**settings), whole_numbers)
    assert history(neat(**settings), lambda at: whole_numbers(at) * factor + offset) == plain
    assert history(neat(**settings), lambda at: -whole_numbers(at)) != plain


def test_the_best_genome_survives_when_every_species_stagnates():
    population = neat(max_stagnation=1, species_elitism=0, elitism=0, target_species=0,
                      compatibility_threshold=1e9)  # fmt: skip
    seen = history(population, lambda _: np.arange(150), 5)
    assert seen[0][-1] not in seen[1]  # there is no elitism, and nothing has stagnated yet
    assert all(before[-1] in after for before, after in pairwise(seen[1:]))


def test_stagnant_species_die_out_and_the_best_does_not():
    population = neat(**NO_MUTATION, crossover_rate=0, max_stagnation=3, species_elitism=0,
                      target_species=0, compatibility_threshold=0.75)  # fmt: skip
    counts = []
    for _ in range(5):
        generation = population.ask()
        counts.append(len(set(generation.species)))
        first = generation.species
        population.tell([1 / (1 + species) for species in first])
    assert min(counts[:4]) > 1
    assert set(first) == {0}


def test_species_get_children_by_their_mean_fitness_not_their_size():
    population = neat(**NO_MUTATION, crossover_rate=0, target_species=0, min_species_size=1,
                      population=400, compatibility_threshold=0.65)  # fmt: skip
    species = population.ask().species
    largest, second, *others = (each for each, _ in Counter(species).most_common())
    assert others
    genomes = dict(zip(population.ask(), species, strict=True))
    population.tell([{largest: 1, second: 3}.get(each, 0) for each in species])
    children = Counter(genomes[child] for child in population.ask())
    shared = 400 - len(others)  # those keep their minimum of one
    assert children[second] == pytest.approx(0.75 * shared, abs=1.5)
    assert children[largest] == pytest.approx(0.25 * shared, abs=1.5)


def test_the_best_of_each_species_is_copied_unchanged():
    population = neat(elitism=1)
    generation = population.ask()
    best = dict(zip(generation.species, generation, strict=True))
    population.tell(np.arange(150))
    assert set(best.values()) <= set(population.ask())


def test_crossover_mixes_matching_genes_and_takes_the_rest_from_the_fitter():
    population = neat(**NO_MUTATION, crossover_rate=1, survival_threshold=0, n_inputs=12,
                      connected_share=0.7, compatibility_threshold=1e9)  # fmt: skip

    def weights(genome):
        return {(each.source, each.target): each.weight for each in genome.connections}

    fitter, other = map(weights, list(population.ask())[:2])
    population.tell(-np.arange(150))
    children = [each for each in map(weights, population.ask()) if each not in (fitter, other)]
    assert len(children) > 50
    for child in children:
        assert child.keys() == fitter.keys()
        assert all(weight in (fitter[ends], other.get(ends)) for ends, weight in child.items())


def test_the_same_split_in_one_generation_is_the_same_innovation():
    population = neat(**NO_MUTATION | {"node_add_prob": 1}, elitism=0)
    population.ask()
    population.tell(np.zeros(150))
    nodes = defaultdict(set)
    for genome in population.ask():
        (split,) = (each for each in genome.connections if not each.enabled)
        key = genome.nodes[-1].key
        assert rs.Connection(split.source, key, 1) in genome.connections
        assert rs.Connection(key, split.target, split.weight) in genome.connections
        nodes[split.source, split.target].add(key)
    assert sorted(map(sorted, nodes.values())) == [[key] for key in range(2, 8)]


def test_weights_mutate_at_their_rate_and_power():
    weight = rs.Trait(init_stdev=0, mutate_rate=0.3, mutate_power=0.5, replace_rate=0)
    population = neat(**NO_MUTATION | {"weight": weight}, n_inputs=50, elitism=0)
    population.ask()
    population.tell(np.zeros(150))
    weights = np.array([each.weight for genome in population.ask() for each in genome.connections])
    assert (weights != 0).mean() == pytest.approx(0.3, abs=0.015)
    assert weights[weights != 0].std() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("bad", [np.nan, np.inf, None])
def test_a_bad_fitness_names_its_genome_and_loses_nothing(bad):
    population = neat(population=5)
    genomes = list(population.ask())
    with pytest.raises(ValueError, match="genome 3 "):
        population.tell([0, 1, 2, bad, 4])
    with pytest.raises(ValueError, match="genome 4 has no fitness"):
        population.tell([0, 1, 2, 3])
    population.tell([0, 1, 9, 3, 4])
    assert (population.best, population.best_fitness) == (genomes[2], 9)


def test_calls_out_of_order_are_refused():
    population = neat(population=2)
    with pytest.raises(ValueError, match="ask"):
        population.tell([0, 1])
    old = population.ask()
    population.tell([0, 1])
    with pytest.raises(ValueError, match="replaced"):
        old.activate([[0, 0, 0]])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"population": 0}, "population must be"),
        ({"node_add_prob": float("nan")}, "node_add_prob must be"),
        ({"activation": rs.Choice("sigmod")}, "did you mean 'sigmoid'"),
        ({"n_inputs": 100_000, "n_outputs": 2000}, "genes"),
    ],
)
def test_bad_settings_name_their_cause(settings, message):
    with pytest.raises(ValueError, match=message):
        neat(**settings)


@pytest.mark.parametrize(
    ("connections", "message"),
    [
        ([(0, 1, 1), (1, 0, 1)], "cycle"),
        ([(-1, 9, 1)], "does not have"),
        ([(-3, 0, 1)], "does not have"),
        ([(-1, 0, 1), (-1, 0, 2)], "twice"),
        ([(-1, 0, float("nan"))], "finite"),
    ],
)
def test_an_unsound_genome_cannot_be_made(connections, message):
    with pytest.raises(ValueError, match=message):
        rs.Genome(2, 1, (rs.Node(0), rs.Node(1)), tuple(rs.Connection(*x) for x in connections))


@pytest.mark.parametrize("population", [17, 160, 161, 700])
def test_genomes_rank_by_fitness_and_ties_keep_their_order(population):
    config = rs.NeatConfig(
        n_inputs=2, n_outputs=1, population=population, elitism=population // 2, target_species=1
    )
    neat = rs.Neat(config, seed=1)
    fitness = np.random.default_rng(0).integers(-20, 20, population)
    before = list(neat.ask())
    neat.tell(fitness)
    fittest = np.argsort(-fitness, kind="stable")[: config.elitism]
    assert list(neat.ask())[: config.elitism] == [before[index] for index in fittest]
