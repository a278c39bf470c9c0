"""Random numbers for a world. The state is explicit, so an episode follows its seed anywhere."""

import math

import numpy as np
from numpy.typing import NDArray

from rewardsmith.kernels.portable.elementary import log, sin

type Random = NDArray[np.uint64]  # one word


def draw(random: Random) -> np.uint64:
    """Return 64 bits of SplitMix64, as native/random.pxi does. The ufuncs wrap without warning."""
    random[0] = np.add(random[0], np.uint64(0x9E3779B97F4A7C15))
    z: np.uint64 = random[0]
    z = np.multiply(z ^ (z >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    z = np.multiply(z ^ (z >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return np.uint64(z ^ (z >> np.uint64(31)))


def uniform(random: Random, low: float = 0.0, high: float = 1.0) -> float:
    """Return a number from ``low`` up to ``high``, in a world's ``reset`` or ``step``."""
    return low + (high - low) * (float(draw(random) >> np.uint64(11)) / 2.0**53)


def normal(random: Random, mean: float = 0.0, deviation: float = 1.0) -> float:
    """Return a normal number, by the Box–Muller transform, in a world's ``reset`` or ``step``."""
    radius = math.sqrt(-2.0 * np.float64(log(np.float32(1.0 - uniform(random)))))
    turn = np.float64(sin(np.float32(uniform(random, -math.pi, math.pi))))
    return mean + deviation * radius * turn
