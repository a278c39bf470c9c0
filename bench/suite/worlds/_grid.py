"""What the grid worlds share. A cell is an index into the map, read row by row."""

import numpy as np
from numba import njit

WALL = ord("#")


def parse(drawing):
    """Return the character code of each cell, and the width."""
    rows = drawing.split()
    return np.array([ord(each) for row in rows for each in row]), len(rows[0])


@njit
def heading(action, width, slip, rng):
    """Return the change of cell for a move, which goes a random way with a chance of `slip`."""
    draw = rng.random()
    return (-width, 1, width, -1)[int(4 * draw / slip) if draw < slip else action]
