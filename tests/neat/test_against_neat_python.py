"""Our networks compute what neat-python's do, alone, in lanes and through its JSON format."""

import json
import math
import random

import neat
import neat.export
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs.skyline import SKYLINE_NEAT, play
from rewardsmith.neat.files import FIXED

pytestmark = pytest.mark.filterwarnings("ignore:datetime.datetime.utcnow")

ACTIVATIONS = neat.activations.ActivationFunctionSet().functions
AGGREGATIONS = neat.aggregations.AggregationFunctionSet().functions
TOLERANCE = 1e-4  # of the output's size, or of 1 if that is more


def single(x):
    return float(np.float32(x))


def random_genome(rng, n_inputs, n_outputs, recurrent):
    """Any wiring: outputs that feed others, dead ends, nodes with no source, disabled genes."""
    keys = [*range(n_outputs), *rng.sample(range(n_outputs, 500), rng.randrange(6))]
    rng.shuffle(keys)
    nodes = [
        rs.Node(
            key,
            single(rng.gauss(0, 0.5)),
            single(rng.gauss(1, 0.3)),
            rng.choice(list(ACTIVATIONS)),
            rng.choice(list(AGGREGATIONS)),
        )
        for key in keys
    ]
    density = rng.uniform(0.1, 0.9)
    connections = [
        rs.Connection(source, target, single(rng.gauss(0, 0.6)), rng.random() < 0.85)
        for at, target in enumerate(keys)
        for source in [*range(-n_inputs, 0), *(keys if recurrent else keys[:at])]
        if rng.random() < density
    ]
    rng.shuffle(connections)
    return rs.Genome(n_inputs, n_outputs, tuple(nodes), tuple(connections), recurrent)


def config_for(shape, **settings):
    return rs.NeatConfig(**shape, **FIXED, **settings)


def their_network(genome, config):
    kind = neat.nn.RecurrentNetwork if genome.recurrent else neat.nn.FeedForwardNetwork
    return kind.create(genome.to_neat_python(), config)


def steps(network, samples):
    return np.array([network.activate(inputs) for inputs in samples])


def shaken(network, rng):
    """Make each of neat-python's nodes err by a little more than float32's rounding would."""

    def noisy(function):
        def shake(x):
            return x + rng.choice([-3e-7, 3e-7]) * (1 + abs(x)) if abs(x) < 1e18 else math.nan

        return lambda z: shake(function(shake(z))) if abs(z) < 1e18 else math.nan

    network.node_evals = [(key, noisy(f), *rest) for key, f, *rest in network.node_evals]
    return network


@pytest.mark.parametrize("recurrent", [False, True])
@settings(max_examples=12)
@given(seed=st.integers(0, 2**32), n_inputs=st.integers(1, 5), n_outputs=st.integers(1, 3))
def test_random_genomes_agree_alone_and_in_lanes(recurrent, seed, n_inputs, n_outputs):
    rng = random.Random(seed)
    genomes = [random_genome(rng, n_inputs, n_outputs, recurrent) for _ in range(40)]
    samples = [[single(rng.uniform(-1, 1)) for _ in range(n_inputs)] for _ in range(5)]
    config = config_for(genomes[0].shape, population=len(genomes))
    theirs = config.to_neat_python()
    in_lanes = rs.Neat(config, seed=1, genomes=genomes).ask().activate(samples)

    compared = []
    for genome, lane in zip(genomes, in_lanes, strict=True):
        alone = steps(genome.network(), samples)
        np.testing.assert_array_equal(lane, alone)
        # Some random networks magnify any rounding, or overflow. neat-python alone says which.
        shakes = [steps(shaken(their_network(genome, theirs), rng), samples) for _ in range(6)]
        if np.isnan(shakes).any():
            compared.append(0)
            continue
        expected = steps(their_network(genome, theirs), samples)
        allowed = TOLERANCE * np.maximum(abs(expected), 1)
        stable = abs(shakes - expected).max(axis=0) < allowed / 4
        assert (abs(alone - expected) <= allowed)[stable].all(), genome
        compared.append(stable.mean())
    assert np.mean(compared) > 0.7


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_activation_has_neat_pythons_scaling_and_limits(name):
    network = rs.Genome(1, 1, (rs.Node(0, activation=name),), (rs.Connection(-1, 0, 1),)).network()
    extremes = [sign * 10.0**power for sign in (1, -1) for power in range(-12, 12)]
    for z in map(single, [0, *np.linspace(-15, 15, 601), *extremes]):
        expected = ACTIVATIONS[name](z)
        assert network.activate([z]) == [pytest.approx(expected, rel=1e-5, abs=1e-5)], z


@pytest.mark.parametrize("name", AGGREGATIONS)
@pytest.mark.parametrize(
    "terms", [[], [-2], [3, -1], [2, 2, -5], [1, 4, 1, 4], [0, -3, 0, 7, 2, 0]]
)
def test_each_aggregation_agrees_on_few_and_tied_terms(name, terms):
    links = tuple(rs.Connection(~index, 0, term) for index, term in enumerate(terms))
    genome = rs.Genome(6, 1, (rs.Node(0, 0, 1, "identity", name),), links)
    assert genome.network().activate([1] * 6) == [pytest.approx(AGGREGATIONS[name](terms))]


def test_a_recurrent_edge_lags_one_step_until_reset():
    nodes = rs.Node(0, activation="identity"), rs.Node(5, activation="identity")
    links = rs.Connection(-1, 5, 1), rs.Connection(5, 0, 1), rs.Connection(0, 0, 10)
    network = rs.Genome(1, 1, nodes, links, recurrent=True).network()
    assert steps(network, [[1], [2], [3], [0]]).ravel().tolist() == [0, 1, 12, 123]
    network.reset()
    assert steps(network, [[4], [0]]).ravel().tolist() == [0, 4]


@pytest.mark.parametrize("recurrent", [False, True])
def test_the_vector_rollout_plays_any_genome_as_its_single_network_does(recurrent):
    rng, level = random.Random(3), rs.Level.built_in("district01")
    sizes = SKYLINE_NEAT.n_inputs, SKYLINE_NEAT.n_outputs
    genomes = [random_genome(rng, *sizes, recurrent) for _ in range(100)]  # so lanes are refilled
    game, expected = rs.Game(level), []
    for genome in genomes:
        network = genome.network()
        game.reset()
        while game.tick(game.buttons(network.activate(game.observe()))):
            pass
        expected.append(game.outcome)
    assert play(level, genomes) == expected
    assert len(set(expected)) > 10


@pytest.mark.parametrize("recurrent", [False, True])
def test_json_matches_neat_pythons_export_and_loads_from_it(tmp_path, recurrent):
    rng, ours, theirs = random.Random(5), tmp_path / "ours.json", tmp_path / "theirs.json"
    samples = [[0.25, -0.5], [0.75, 0.125], [-1, 0.5]]
    config = config_for({"n_inputs": 2, "n_outputs": 2, "recurrent": recurrent}).to_neat_python()
    for _ in range(25):
        genome = random_genome(rng, 2, 2, recurrent)
        genome.save(ours)
        neat.export.export_network_json(their_network(genome.pruned(), config), theirs)
        written, exported = json.loads(ours.read_text()), json.loads(theirs.read_text())
        assert neat.export.validate_json(written)
        assert written["topology"] == exported["topology"]
        assert written["network_type"] == exported["network_type"]
        for part in ("nodes", "connections"):
            assert sorted(written[part], key=repr) == sorted(exported[part], key=repr)

        neat.export.export_network_json(their_network(genome, config), theirs)
        for path in (ours, theirs):
            loaded = steps(rs.Genome.load(path).network(), samples)
            np.testing.assert_array_equal(loaded, steps(genome.network(), samples))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"feedforward"', '"ctrnn"', "its type is ctrnn"),
        ('"1.0"', '"2.0"', "format_version is 2.0"),
        ('"custom": false', '"custom": true', "node 0 has the custom function 'sigmoid'"),
        ('"num_inputs": 1', '"num_inputs": 2', "input_keys must be"),
        ('"num_inputs": 1', '"num_inputs": 99999999999', "num_inputs must be"),
        ('"to": 0', '"to": 9', "joins a node that the genome does not have"),
        ('"weight": 0.5', '"weight": NaN', "finite weight"),
        ('"bias"', '"bios"', "missing required field `bias`"),
    ],
)
def test_json_that_cannot_run_names_the_file_and_cause(tmp_path, old, new, message):
    path = tmp_path / "net.json"
    rs.Genome(1, 1, (rs.Node(0),), (rs.Connection(-1, 0, 0.5),)).save(path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ValueError, match=f"net.json .*{message}"):
        rs.Genome.load(path)


def test_genes_survive_the_round_trip_through_neat_pythons_objects():
    genome = random_genome(random.Random(2), 3, 2, recurrent=True)
    back = rs.Genome.from_neat_python(
        genome.to_neat_python(), config_for(genome.shape).to_neat_python()
    )
    assert (set(back.nodes), back.connections) == (set(genome.nodes), genome.connections)
    assert back.shape == genome.shape


def test_a_ctrnn_or_a_redefined_function_is_not_converted():
    genome = rs.Genome(1, 1, (rs.Node(0),), ())
    config, theirs = config_for(genome.shape).to_neat_python(), genome.to_neat_python()
    theirs.nodes[0].time_constant = 0.2
    with pytest.raises(ValueError, match="node 0 is of a CTRNN"):
        rs.Genome.from_neat_python(theirs, config)
    config.genome_config.add_activation("sigmoid", lambda z: z)
    with pytest.raises(ValueError, match="sigmoid is a custom function"):
        rs.Genome.from_neat_python(genome.to_neat_python(), config)
