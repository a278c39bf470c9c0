"""Saving, resuming and seeding a population."""

import copy
import gzip
import pickle

import msgspec
import numpy as np
import pytest

import rewardsmith as rs

SAMPLES = np.array([[0, 1], [1, 1], [0.5, -1]])
SHAPE = {"n_inputs": 2, "n_outputs": 1, "population": 40}
RESTLESS = rs.NeatConfig(
    **SHAPE,
    recurrent=True,
    activation=rs.Choice("random", ("tanh", "sin"), 0.2),
    inherit_species=False,
    species_elitism=0,
    max_stagnation=1,
    target_species=1,
    reset_on_extinction=True,
)


def evolve(engine, n_generations):
    history = []
    for _ in range(n_generations):
        generation = engine.ask()
        history.append((list(generation), generation.species, generation.last_improved))
        engine.tell(generation.activate(SAMPLES)[:, 2, 0].round(1))
    return history, engine.generation, engine.best, engine.best_fitness


@pytest.mark.parametrize("config", [rs.NeatConfig(**SHAPE, max_stagnation=3), RESTLESS])
def test_resuming_at_every_generation_changes_nothing(tmp_path, config):
    unbroken, resumed = rs.Neat(config, seed=2**62), rs.Neat(config, seed=2**62)
    for _ in range(14):
        resumed.save(tmp_path / "neat")
        resumed = rs.Neat.load(tmp_path / "neat")
        assert evolve(resumed, 1) == evolve(unbroken, 1)


def test_an_open_generation_and_metadata_are_kept(tmp_path):
    engine = rs.Neat(RESTLESS, seed=1)
    engine.ask()
    engine.metadata["level"] = np.int64(3)
    engine.save(tmp_path / "neat")
    resumed = rs.Neat.load(tmp_path / "neat")
    resumed.tell(range(40))
    assert (resumed.generation, resumed.metadata) == (1, {"level": 3})


def test_a_copy_goes_on_by_itself():
    engine = rs.Neat(RESTLESS, seed=1)
    evolve(engine, 2)
    twin = copy.deepcopy(engine)
    assert evolve(twin, 3) == evolve(engine, 3)


@pytest.mark.parametrize(
    ("field", "damage", "message"),
    [
        ("engine", lambda _: 99, "engine version 99"),
        ("genomes", lambda genomes: genomes[1:], "does not have 40 genomes"),
        ("genomes", lambda genomes: [[[], []], *genomes[1:]], "number of nodes"),
        ("genomes", lambda genomes: [[[[2, 0, 0.0, 1.0]], []], *genomes[1:]], "no kind of node"),
        ("members", lambda members: [[500, 0, False], *members[1:]], "species do not match"),
        ("members", lambda members: [[at, 40, True] for at, *_ in members], "parent"),
        ("species", lambda species: species * 50, "number of species"),
        ("next_node_id", lambda _: 3, "never made"),
        ("generation", lambda _: -1, "generation"),
        ("threshold", lambda _: float("nan"), "not a number"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, field, damage, message):
    engine, path = rs.Neat(rs.NeatConfig(**SHAPE), seed=1), tmp_path / "neat"
    evolve(engine, 3)
    engine.save(path)
    saved = msgspec.msgpack.decode(path.read_bytes())
    path.write_bytes(msgspec.msgpack.encode(saved | {field: damage(saved[field])}))
    with pytest.raises(ValueError, match=message):
        rs.Neat.load(path)


def test_half_a_file_is_refused(tmp_path):
    path = tmp_path / "neat"
    rs.Neat(RESTLESS, seed=1).save(path)
    for contents in (path.read_bytes()[:999], b""):
        path.write_bytes(contents)
        with pytest.raises(ValueError, match="is not a population"):
            rs.Neat.load(path)


@pytest.mark.parametrize("load", [rs.Neat.load, rs.Genome.load])
def test_a_pickle_is_named_with_the_way_forward(tmp_path, load):
    path, pickled = tmp_path / "neat", pickle.dumps({"generation": 1})
    for contents, way in ((pickled, "from_neat_python"), (gzip.compress(pickled), "genomes=")):
        path.write_bytes(contents)
        with pytest.raises(ValueError, match=f"a pickle.*{way}"):
            load(path)


def test_founders_come_first_and_the_rest_descend_from_each_in_turn():
    founders = [
        rs.Genome(2, 1, (rs.Node(0), rs.Node(key)), (rs.Connection(key, 0, 0.5),))
        for key in (700, 900)
    ]
    config = rs.NeatConfig(**SHAPE, node_add_prob=1, node_delete_prob=0)
    genomes = list(rs.Neat(config, seed=1, genomes=founders).ask())
    assert genomes[:2] == founders
    for index, genome in enumerate(genomes[2:]):
        output, inherited, new = (node.key for node in genome.nodes)
        assert (output, inherited) == (0, (700, 900)[index % 2])
        assert new > 900


@pytest.mark.parametrize(
    ("founders", "message"),
    [
        ([rs.Genome(3, 1, (rs.Node(0),), ())], "genome 0 has .*'n_inputs': 3"),
        ([rs.Genome(2, 1, (rs.Node(0),), ())] * 41, "more genomes than the population of 40"),
        ([object()], "from_neat_python"),
    ],
)
def test_founders_that_do_not_fit_are_refused(founders, message):
    with pytest.raises(ValueError, match=message):
        rs.Neat(rs.NeatConfig(**SHAPE), seed=1, genomes=founders)
