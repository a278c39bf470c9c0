"""A genome as SVG."""

from xml.etree import ElementTree

import pytest

import rewardsmith as rs

LINKS = (-1, 9, 2.0), (9, 4, -1.0), (4, 0, 0.5), (-2, 0, 1.0, False), (-2, 7, 1.0)
NODES = tuple(map(rs.Node, (0, 4, 7, 9)))
GENOME = rs.Genome(2, 1, NODES, tuple(rs.Connection(*link) for link in LINKS))


def by_tooltip(svg, tag):
    found = ElementTree.fromstring(svg).iterfind(f".//{{*}}{tag}[{{*}}title]")
    return {element[0].text.partition(":")[0]: element for element in found}


def test_signals_flow_from_left_to_right():
    nodes = by_tooltip(GENOME.to_svg(), "circle")
    first, second, last = (float(nodes[x].get("cx")) for x in ("node 9", "node 4", "output 0"))
    assert first < second < last
    assert len({(node.get("cx"), node.get("cy")) for node in nodes.values()}) == 4


def test_a_sign_shows_without_colour_and_a_size_as_width():
    wires = by_tooltip(GENOME.to_svg(["a", "b"], ["y"]), "path")
    heavy, negative, light = wires["a to node 9"], wires["node 9 to node 4"], wires["node 4 to y"]
    assert negative.get("stroke-dasharray")
    assert not heavy.get("stroke-dasharray")
    assert heavy.get("stroke") == light.get("stroke") != negative.get("stroke")
    assert float(heavy.get("stroke-width")) > float(light.get("stroke-width"))
    assert wires["b to y"].get("stroke") == "currentColor"


def test_pruning_leaves_what_the_outputs_depend_on():
    wires = by_tooltip(GENOME.pruned().to_svg(), "path")
    assert wires.keys() == {"input 0 to node 9", "node 9 to node 4", "node 4 to output 0"}


def test_names_stay_text():
    names = ["<script>alert(1)</script>", 'a & "b"\x00']
    svg = GENOME.to_svg(names)
    texts = [each.text for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]
    assert texts[:2] == [names[0], 'a & "b" ']
    assert "<script" not in svg
    with pytest.raises(ValueError, match="2 inputs, but input_names has 1"):
        GENOME.to_svg(["a"])


def test_the_longest_ring_of_nodes_is_drawn():
    links = tuple(rs.Connection((key + 1) % 2000, key, 0.0) for key in range(2000))
    ring = rs.Genome(1, 1, tuple(map(rs.Node, range(2000))), links, recurrent=True)
    assert len(by_tooltip(ring.to_svg(), "path")) == 2000
