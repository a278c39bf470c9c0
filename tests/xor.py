"""XOR with `rs.NeatConfig`'s defaults."""

import numpy as np

import rewardsmith as rs

INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
TARGETS = np.array([[0], [1], [1], [0]])


def generations_to_solve(seed, limit=300):
    """Count generations, the first included, until a genome is on the right side of 0.5 in all."""
    neat = rs.Neat(rs.NeatConfig(n_inputs=2, n_outputs=1), seed=seed)
    for generation in range(1, limit + 1):
        errors = neat.ask().activate(INPUTS) - TARGETS
        if (abs(errors) < 0.5).all(axis=(1, 2)).any():
            return generation
        neat.tell(4 - (errors**2).sum(axis=(1, 2)))
    return None
