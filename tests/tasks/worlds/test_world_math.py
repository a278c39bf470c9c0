"""A world's `math` is within a few units in the last place of the C library's."""

import itertools
import math

import numba
import numpy as np
import pytest

from rewardsmith.kernels import jit
from rewardsmith.tasks.worlds._math import SWAPS

EDGES = [0.0, 5e-324, 1e-310, 1e-200, 1.0, math.pi, 709.7, 710, 745, 746, math.inf, math.nan]
TURNS = math.sin, math.cos, math.tan

each_function = pytest.mark.parametrize("theirs", SWAPS, ids=lambda each: each.__name__)


def arguments_for(function):
    chance = np.random.default_rng(0)
    edges = EDGES + [-each for each in EDGES]
    sizes = 10 ** chance.uniform(-300, 8 if function in TURNS else 308, 300)
    usual = [*chance.normal(0, 2, 600), *chance.normal(1, 0.01, 200), *chance.normal(0, 300, 200)]
    numbers = np.append(usual, sizes * chance.choice([-1, 1], len(sizes)))
    if function in (math.atan2, math.hypot):
        return np.array([*itertools.product(edges, edges), *itertools.pairwise(numbers)])
    return np.append(edges, numbers)[:, None]


@each_function
@np.errstate(all="ignore")
def test_values_are_close_to_the_true_ones(theirs):
    rows = arguments_for(theirs)
    ours = [SWAPS[theirs](*row) for row in rows.tolist()]
    exact = getattr(np, theirs.__name__.replace("atan", "arctan"))(*rows.T)
    np.testing.assert_allclose(ours, exact, rtol=8e-16, atol=1e-323)


@pytest.mark.parametrize("x", [1e9, -3e12, 1e17, 1e100, -1.7e308])
def test_a_huge_angle_is_still_an_angle_close_by(x):
    sine, cosine = SWAPS[math.sin](x), SWAPS[math.cos](x)
    assert math.hypot(sine, cosine) == pytest.approx(1, abs=1e-15)
    assert sine == pytest.approx(math.sin(x), abs=2 * math.ulp(x))


@pytest.mark.heavy
@each_function
@np.errstate(all="ignore")
def test_numba_gives_the_bits_of_cpython(theirs):
    compiled = jit.Compiler(numba.njit(error_model="numpy"))(SWAPS[theirs])
    rows = [*arguments_for(theirs).tolist(), *np.float32(arguments_for(theirs)[-500:])]
    np.testing.assert_array_equal(
        [compiled(*row) for row in rows], [SWAPS[theirs](*row) for row in rows]
    )
