"""A genome as an SVG picture."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from ._layout import columns

if TYPE_CHECKING:
    from ._genome import Connection, Genome

# Blue and vermilion from the colour-blind-safe palette of Okabe and Ito. Dashes repeat the sign.
POSITIVE = {"stroke": "#0072b2"}
NEGATIVE = {"stroke": "#d55e00", "stroke-dasharray": "6 3"}
DISABLED = {"stroke": "currentColor", "stroke-dasharray": "1 4"}

RADIUS = 7
ROW = 28
COLUMN = 120
MIN_SPAN = 300  # from the inputs to the outputs
MARGIN = 16
LETTER = 7  # a generous width for one, at the font's size
LEGEND_ENTRY = 100


class Point(NamedTuple):
    x: float
    y: float


def draw(
    genome: Genome, input_names: Sequence[str] | None, output_names: Sequence[str] | None
) -> str:
    """See ``Genome.to_svg``."""
    inputs = _names("input", input_names, range(-1, -genome.n_inputs - 1, -1))
    outputs = _names("output", output_names, range(genome.n_outputs))
    hidden = {node.key: f"node {node.key}" for node in genome.nodes if node.key not in outputs}
    names = inputs | outputs | hidden
    edges = [(each.source, each.target) for each in genome.connections]
    layers = columns(list(inputs), list(hidden), list(outputs), edges)

    left, right = (
        MARGIN + 3 * RADIUS + LETTER * max(map(len, side.values())) for side in (inputs, outputs)
    )
    span = max(COLUMN * (len(layers) - 1), MIN_SPAN)
    tall = ROW * max(len(inputs), 2 * max(map(len, layers[1:])))
    places = {
        key: Point(left + span * at / (len(layers) - 1), MARGIN + tall * (row + 0.5) / len(layer))
        for at, layer in enumerate(layers)
        for row, key in enumerate(layer)
    }

    width, height = left + span + right, tall + 2 * MARGIN + ROW
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img", fill="currentColor")
    _set(svg, viewBox=f"0 0 {width} {height}", width=width, height=height)
    _set(svg, font_family="sans-serif", font_size=12)
    SubElement(svg, "title").text = (
        f"A network. Inputs: {len(inputs)}, hidden nodes: {len(hidden)}, "
        f"outputs: {len(outputs)}, enabled connections: {genome.n_enabled}."
    )
    heaviest = max((abs(each.weight) for each in genome.connections if each.enabled), default=0)
    wires = SubElement(svg, "g", fill="none")
    for each in sorted(genome.connections, key=lambda each: (each.enabled, abs(each.weight))):
        wire = _wire(wires, each, places, heaviest)
        note = "" if each.enabled else ", disabled"
        tip = f"{names[each.source]} to {names[each.target]}: {each.weight:+.3g}{note}"
        SubElement(wire, "title").text = tip
    for key, name in inputs.items():
        x, y = places[key]
        _add(svg, "circle", cx=x, cy=y, r=RADIUS, fill="none", stroke="currentColor")
        _label(svg, name, Point(x - 2 * RADIUS, y), "end")
    for node in genome.nodes:
        x, y = places[node.key]
        dot = _add(svg, "circle", cx=x, cy=y, r=RADIUS)
        SubElement(dot, "title").text = (
            f"{names[node.key]}: {node.activation}"
            f"({node.bias:.3g} + {node.response:.3g} × {node.aggregation})"
        )
        if node.key in outputs:
            _label(svg, names[node.key], Point(x + 2 * RADIUS, y), "start")
        else:
            _label(svg, node.activation, Point(x, y + 2 * RADIUS + 2), "middle")
    _legend(svg, Point(left, height - MARGIN), genome.n_enabled < len(genome.connections))
    return tostring(svg, encoding="unicode")


def _names(what: str, given: Sequence[str] | None, keys: range) -> dict[int, str]:
    names = [f"{what} {index}" for index in range(len(keys))] if given is None else given
    if len(names) != len(keys):
        raise ValueError(f"the genome has {len(keys)} {what}s, but {what}_names has {len(names)}")
    # XML has no way to write most control characters.
    shown = ("".join(c if c.isprintable() else " " for c in str(name)) for name in names)
    return dict(zip(keys, shown, strict=True))


def _wire(
    parent: Element, connection: Connection, places: dict[int, Point], heaviest: float
) -> Element:
    (x1, y1), (x2, y2) = places[connection.source], places[connection.target]
    if x1 < x2:
        middle = (x1 + x2) / 2
        path = f"M{x1 + RADIUS:.1f} {y1:.1f}C{middle:.1f} {y1:.1f} {middle:.1f} {y2:.1f} "
        path += f"{x2 - RADIUS:.1f} {y2:.1f}"
    else:
        # Against the flow, or within a column: arch over, and end in an arrowhead from above.
        path = f"M{x1 + RADIUS:.1f} {y1:.1f}c{ROW} {-ROW / 2} {x2 - x1 - RADIUS:.1f} "
        path += f"{y2 - y1 - 1.5 * ROW:.1f} {x2 - x1 - RADIUS:.1f} {y2 - y1 - RADIUS:.1f}"
        path += "m-3 -5l3 5m3 -5l-3 5"
    style = DISABLED if not connection.enabled else NEGATIVE if connection.weight < 0 else POSITIVE
    share = abs(connection.weight) / heaviest if connection.enabled and heaviest else 0.0
    wire = SubElement(parent, "path", style, d=path)
    return _set(wire, stroke_width=0.75 + 2.75 * share, opacity=0.65 + 0.35 * share)


def _legend(svg: Element, start: Point, any_disabled: bool) -> None:
    entries = [("positive", POSITIVE), ("negative", NEGATIVE), ("disabled", DISABLED)]
    for index, (word, style) in enumerate(entries[: 2 + any_disabled]):
        x = start.x + LEGEND_ENTRY * index
        _add(svg, "line", x1=x, y1=start.y, x2=x + 24, y2=start.y, stroke_width=2, **style)
        _label(svg, word, Point(x + 30, start.y), "start")


def _label(svg: Element, text: str, at: Point, anchor: str) -> None:
    _add(svg, "text", x=at.x, y=at.y + 4, text_anchor=anchor).text = text


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    return _set(SubElement(parent, tag), **attributes)


def _set(element: Element, **attributes: str | float) -> Element:
    for name, value in attributes.items():
        element.set(
            name.replace("_", "-"), str(value if isinstance(value, str) else round(value, 2))
        )
    return element
