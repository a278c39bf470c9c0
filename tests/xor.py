"""XOR with `rs.NeatConfig`'s defaults."""

import numpy as np

import rewardsmith as rs

INPUTS = [[0, 0], [0, 1], [1, 0], [1, 1]]
TARGETS = np.array([[0], [1], [1], [0]])

FITNESSES = {  # of errors[genome, case]
    "4 - sum(error**2)": lambda errors: 4 - (errors**2).sum(axis=1),
    "(4 - sum(|error|))**2": lambda errors: (4 - errors.sum(axis=1)) ** 2,  # the NEAT paper's
}


def generations_to_solve(seed, fitness, limit=300):
    """Count generations, the first included, until a genome is on the right side of 0.5 in all."""
    neat = rs.Neat(rs.NeatConfig(n_inputs=2, n_outputs=1), seed=seed)
    for generation in range(1, limit + 1):
        errors = abs(neat.ask().activate(INPUTS) - TARGETS)[:, :, 0]
        if (errors < 0.5).all(axis=1).any():
            return generation
        neat.tell(FITNESSES[fitness](errors))
    return None
