"""The portable rules give the same bytes in CPython, under Cython and under Numba."""

import numba
import numpy as np
import pytest
from hypothesis import given

import rewardsmith as rs
from rewardsmith.envs.skyline._table import make_table
from rewardsmith.kernels import core, jit
from rewardsmith.kernels.portable import elementary, network, skyline_rules, skyline_senses
from rewardsmith.kernels.portable.block import WORK_ROWS, Block
from rewardsmith.neat._kinds import ACTIVATIONS, AGGREGATIONS
from tests import strategies

each_way = pytest.mark.parametrize(
    "compiled",
    [
        pytest.param(lambda function: function, id="cpython"),
        pytest.param(jit.Compiler(numba.njit), id="numba", marks=pytest.mark.heavy),
    ],
)


@each_way
@given(level=strategies.levels(), actions=strategies.actions)
def test_the_rules_agree_tick_by_tick(compiled, level, actions):
    game, table = rs.Game(level), make_table(level)
    fields = np.zeros((len(skyline_rules.Runners._fields), 1), dtype=np.int32)
    state = skyline_rules.Runners(*fields)
    senses = np.zeros(skyline_senses.N_SENSES, dtype=np.float32)
    compiled(skyline_rules.reset)(state, 0, table, 0)
    for action in actions:
        compiled(skyline_senses.sense)(state, 0, 1, senses)
        assert senses.tobytes() == np.float32(game.observe()).tobytes()
        state.action[0] = action
        compiled(skyline_rules.move)(state, 0)
        compiled(skyline_rules.look)(state, 0, table)
        running = game.tick(action)
        assert fields.ravel().tolist() == list(game.state.values())
        if not running:
            break


@each_way
def test_the_evaluator_agrees_on_every_activation_and_aggregation(compiled):
    chance = np.random.default_rng(1)
    for activation in ACTIVATIONS:
        for aggregation in AGGREGATIONS:
            weights, inputs, (bias, response, *_) = chance.normal(size=(3, 4)).astype(np.float32)
            node = rs.Node(0, float(bias), float(response), activation, aggregation)
            links = tuple(rs.Connection(~at, 0, float(weights[at])) for at in range(4))
            expected = rs.Genome(4, 1, (node,), links).network().activate(inputs.tolist())

            kind = np.int32([ACTIVATIONS[activation] | AGGREGATIONS[aggregation]])
            terms = np.arange(4, dtype=np.int32)
            value = np.append(inputs, np.float32(0))
            block = Block(
                4, 1, 0, 0, np.int32([0]), np.int32([4]), kind, terms, terms, weights,
                np.float32([bias]), np.float32([response]), kind, value,
                np.zeros(WORK_ROWS, dtype=np.float32),
            )  # fmt: skip
            compiled(network.activate)(block, 1, *np.zeros((2, 1), dtype=np.float32))
            assert value[4:].tobytes() == np.float32(expected).tobytes(), (activation, aggregation)


@pytest.mark.parametrize(
    ("name", "exact", "points", "error"),
    [
        ("exp", np.exp, np.linspace(-80, 80, 2001), 3e-7),
        ("exp2", np.exp2, np.linspace(-100, 100, 2001), 3e-7),
        ("log", np.log, np.geomspace(1e-30, 1e30, 2000), 4e-7),
        ("tanh", np.tanh, np.append(np.linspace(-12, 12, 2000), [1e-20, -1e-6]), 6e-7),
    ],
)
def test_elementary_functions_are_close_to_the_true_ones(name, exact, points, error):
    points = points.astype(np.float32)
    ours = [getattr(elementary, name)(x) for x in points]
    np.testing.assert_allclose(ours, exact(points.astype(float)), rtol=error)


def test_the_sine_is_close_to_the_true_one():
    points = np.linspace(-60, 60, 2001, dtype=np.float32)
    ours = [elementary.sin(x) for x in points]
    np.testing.assert_allclose(ours, np.sin(points.astype(float)), atol=3e-7)


def test_the_values_that_the_method_relies_on_are_exact():
    assert [core.exact_exp2(x) for x in (-2, 0, 2)] == [0.25, 1, 4]
    assert [core.exact_tanh(x) for x in (-np.inf, -50, 0, 50, np.nan)] == [-1, -1, 0, 1, 0]
