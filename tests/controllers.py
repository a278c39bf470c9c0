"""Controllers made by hand."""

import rewardsmith as rs
from rewardsmith.schedules import Scale


def controller_for(task, biases=None, weights=(), scale=None):
    """Return a linear controller. `weights` holds (input, output, weight), counted from 0."""
    count = len(task.rewards)
    nodes = [rs.Node(key, bias, 1, "identity") for key, bias in enumerate(biases or [0] * count)]
    connections = [rs.Connection(~source, target, weight) for source, target, weight in weights]
    genome = rs.Genome(8 + count, count, tuple(nodes), tuple(connections))
    return rs.Controller(task.rewards, task.horizon, task.period, scale or Scale(0, 1), genome)
