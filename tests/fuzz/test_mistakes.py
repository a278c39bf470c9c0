"""Particular mistakes: genes that would mislead the kernels, and small files that ask for much."""

import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.runs import StudyFile

CONTROLLER = Path(__file__).parents[1] / "fixtures/format-1/controller.json"

# The keys of hidden nodes, connections to add, and the refusal. Output 0 and input -1 are there.
UNSOUND = {
    "cycle": ([50, 51], [(50, 51), (51, 50)], "has the cycle"),
    "loop": ([], [(0, 0)], "has the cycle"),
    "dangling target": ([], [(-1, 50)], "does not have|names a node"),
    "missing input": ([], [(-500, 0)], "does not have|names a node"),
    "into an input": ([], [(0, -1)], "does not have"),
    "huge source": ([], [(2**40, 0)], "does not have|names a node|a node's key"),
    "huge key": ([2**31], [], "a node's key|names a node"),
    "twin nodes": ([50, 50], [], "appears twice"),
}


def edit_controller(path, keys, links):
    fields = json.loads(CONTROLLER.read_text())
    fields["genome"]["nodes"] += [{"key": key} for key in keys]
    fields["genome"]["connections"] += [{"source": a, "target": b, "weight": 1} for a, b in links]
    path.write_text(json.dumps(fields))
    return rs.Controller.load


def edit_network(path, keys, links):
    rs.Genome(1, 1, (rs.Node(0),), ()).save(path)
    fields = json.loads(path.read_text())
    fields["nodes"] += [fields["nodes"][0] | {"id": key} for key in keys]
    fields["connections"] += [{"from": a, "to": b, "weight": 1, "enabled": True} for a, b in links]
    path.write_text(json.dumps(fields))
    return rs.Genome.load


def edit_checkpoint(path, keys, links):
    rs.Neat(rs.NeatConfig(n_inputs=1, n_outputs=1, population=3), seed=1).save(path)
    fields = msgspec.msgpack.decode(path.read_bytes()) | {"next_node_id": 100}
    nodes, connections = fields["genomes"][2]
    nodes += [[key + 1, *nodes[0][1:]] for key in keys]  # with one input, an id is its key + 1
    connections += [[a + 1, b + 1, 1.0, True] for a, b in links]
    path.write_bytes(msgspec.msgpack.encode(fields))
    return rs.Neat.load


@pytest.mark.parametrize("edit", [edit_controller, edit_network, edit_checkpoint])
@pytest.mark.parametrize("mistake", UNSOUND)
def test_unsound_genes_are_refused_on_loading(tmp_path, edit, mistake):
    path, (keys, links, message) = tmp_path / "edited", UNSOUND[mistake]
    edit(path, [50], [(-1, 50)])(path)
    load = edit(path, keys, links)
    with pytest.raises(ValueError, match=f"edited .*({message})"):
        load(path)


def test_a_genome_does_not_change_with_the_lists_that_it_was_made_from():
    nodes, connections = [rs.Node(0)], []
    genome = rs.Genome(1, 1, nodes, connections)
    connections.append(rs.Connection(10**6, 0, 1.0))
    nodes.clear()
    assert genome == rs.Genome(1, 1, (rs.Node(0),), ())


def test_numpys_narrow_integers_do_not_wrap_round_as_keys():
    hidden, linear = np.uint8(200), {"activation": "identity"}
    nodes = rs.Node(0, **linear), rs.Node(hidden, **linear)
    connections = iter([rs.Connection(-1, hidden, 2), rs.Connection(hidden, 0, 3)])
    assert rs.Genome(np.uint8(100), 1, nodes, connections).network().activate([1] * 100) == [6]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rs.Genome(1, 1, [(0, 0.5)], ()), "must be Nodes"),
        (lambda: rs.Genome(1, 1, [rs.Node(0)], [(-1, 0, 1)]), "must be Connections"),
        (lambda: rs.Genome(1, 1, [rs.Node(0)], [rs.Connection(-1, 0, "1")]), "finite weight"),
        (lambda: rs.Level("mine", "S.G\n###"), "a string for each row"),
        (lambda: rs.Level("mine", [list("S.G"), list("###")]), "a string for each row"),
        (lambda: rs.solve("district01"), "Level.built_in"),
    ],
)
def test_a_value_of_the_wrong_type_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_a_level_may_be_made_from_a_list_of_rows():
    assert rs.solve(rs.Level("mine", ["S..G", "####"])).status == "cleared"


@pytest.mark.parametrize(
    ("name", "text", "load", "message"),
    [
        ("a.txt", "solid = 0-99999\n" * 1000, rs.read_level, "line 3: .* at most 200,000 tiles"),
        ("a.txt", "solid = 9-5\n0,0\n5,5", rs.read_level, "line 1: .* write 5-9"),
        ("a.csv", "about 0,0,0,5,0\n1,1,1,1,1", rs.read_level, "unknown tile 'about 0'"),
        ("a.json", '{"energy": 1, "energy": 2}', rs.Table.load, "'energy' has two values"),
        ("a.json", json.dumps([{"generation": 10**400}] * 2), rs.Table.load, "row 1 .* from 0 to"),
        ("a.csv", "generation,a\n0,1\n5,nan", rs.Table.load, "line 3 .* a must be a finite"),
        (
            "a.toml",
            "level = 3",
            lambda path: rs.skyline(**StudyFile.load(path).options),
            "a level is a name",
        ),
        ("a.txt", "." * 3_000_001, rs.GridWorld.from_file, "line 1 .* more than 3,000,000"),
    ],
    ids=[
        "ranges",
        "backwards",
        "no title",
        "two values",
        "huge generation",
        "nan",
        "no list",
        "long line",
    ],
)
def test_a_mistake_in_a_file_is_named(tmp_path, name, text, load, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=message):
        load(tmp_path / name)


@pytest.mark.parametrize("change", [{"next_species_id": 0}, {"best_fitness": float("nan")}])
def test_a_checkpoint_whose_bookkeeping_is_wrong_is_refused(tmp_path, change):
    neat, path = (
        rs.Neat(rs.NeatConfig(n_inputs=1, n_outputs=1, population=3), seed=1),
        tmp_path / "a",
    )
    neat.tell(range(len(neat.ask())))
    neat.save(path)
    path.write_bytes(msgspec.msgpack.encode(msgspec.msgpack.decode(path.read_bytes()) | change))
    with pytest.raises(ValueError, match=r"never given out|not a number"):
        rs.Neat.load(path)


def test_a_controller_whose_keys_a_tool_has_sorted_sets_the_same_rewards(tmp_path):
    controller, path = rs.Controller.load(CONTROLLER), tmp_path / "controller.json"
    controller.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    assert rs.Controller.load(path).start().rewards == controller.start().rewards
    assert list(rs.Controller.load(path).rewards) == list(controller.rewards)
