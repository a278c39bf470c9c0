"""Where a drawing puts a network's nodes: in columns, in the order that signals flow."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean


def columns(
    inputs: Sequence[int],
    hidden: Sequence[int],
    outputs: Sequence[int],
    edges: Iterable[tuple[int, int]],
) -> list[list[int]]:
    """Return the inputs, the columns of hidden nodes and the outputs, each from top to bottom."""
    sources: dict[int, list[int]] = {key: [] for key in hidden}
    for source, target in edges:
        if target in sources:
            sources[target].append(source)
    depths = _depths(sources)
    layers: list[list[int]] = [[] for _ in range(max(depths.values(), default=0))]
    for key in hidden:
        layers[depths[key] - 1].append(key)

    # Fewer edges cross when each node lies near the mean height of those that it reads.
    heights = _heights(inputs)
    for layer in layers:
        layer.sort(key=lambda key: fmean([heights.get(x, 0.5) for x in sources[key]] or [0.5]))
        heights |= _heights(layer)
    return [list(inputs), *layers, list(outputs)]


def _heights(column: Sequence[int]) -> dict[int, float]:
    return {key: (row + 0.5) / len(column) for row, key in enumerate(column)}


def _depths(sources: Mapping[int, Sequence[int]]) -> dict[int, int]:
    """Return each node's longest path from the inputs, less the edges that close a cycle."""
    depths: dict[int, int] = {}
    for root in sources:
        path = [] if root in depths else [root]
        while path:
            key = path[-1]
            depths[key] = 0  # on the path, so an edge back to it adds nothing
            unseen = next((x for x in sources[key] if x in sources and x not in depths), None)
            if unseen is None:
                depths[path.pop()] = 1 + max((depths.get(x, 0) for x in sources[key]), default=0)
            else:
                path.append(unseen)
    return depths
