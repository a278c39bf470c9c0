"""Value iteration against linear algebra, and shaping against value iteration."""

import runpy
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.tabular import greedy_walk


@st.composite
def problems(draw):
    """Return a random world, a discount and a generator. Without a discount, every step costs."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_states, n_actions = draw(st.integers(1, 4)), draw(st.integers(1, 3))
    discount = draw(st.sampled_from([0.0, 0.5, 0.99, 1.0]))
    shape = n_states, n_actions, 3
    ends = rng.random(shape) < 0.1
    ends[:, 0, 0] |= discount == 1  # so that each state can reach an end
    states, actions, _ = np.indices(shape)
    world = rs.TabularWorld(
        state=states,
        action=actions,
        next_state=rng.integers(n_states, size=shape),
        probability=rng.dirichlet([2, 2, 2], shape[:2]),
        reward=rng.integers(-3, 0 if discount == 1 else 3, shape),
        terminated=ends,
        start=np.eye(n_states)[0],
    )
    return world, discount, rng


def best_of_all_policies(world, discount):
    """Solve the linear equations of every deterministic policy, and return the best values."""
    moves = np.zeros((world.n_states, world.n_actions, world.n_states))
    pay = np.zeros(moves.shape[:2])
    goes_on = discount * world.probability * ~world.terminated
    np.add.at(moves, (world.state, world.action, world.next_state), goes_on)
    np.add.at(pay, (world.state, world.action), world.probability * world.reward)
    each, values = np.arange(world.n_states), []
    for policy in product(range(world.n_actions), repeat=world.n_states):
        equations = np.eye(world.n_states) - (1 - 1e-13) * moves[each, policy]
        values.append(np.linalg.solve(equations, pay[each, policy]))
    return np.max(values, axis=0)


@given(problems())
def test_value_iteration_finds_the_best_of_all_policies(problem):
    world, discount, _ = problem
    values = rs.value_iteration(world, discount).values
    assert values == pytest.approx(best_of_all_policies(world, discount), abs=1e-7)


@given(problems())
def test_a_potential_shifts_the_values_and_keeps_the_optimal_policy(problem):
    world, discount, rng = problem
    potential = rng.normal(0, 10, world.n_states)
    plain = rs.value_iteration(world, discount)
    shaped = rs.value_iteration(rs.shape_rewards(world, potential, discount), discount)
    assert shaped.changed_states(plain) == []
    assert shaped.q == pytest.approx(plain.q - potential[:, None], abs=1e-7)


def test_the_potential_of_a_terminal_state_is_taken_as_zero():
    world = rs.GridWorld((1, 3))
    shaped = rs.value_iteration(rs.shape_rewards(world, [1, 2, 1000]))
    assert shaped.values == pytest.approx([0.99 - 1, 1 - 2, 0])


def test_the_start_of_the_default_grid_is_worth_seven_discounts():
    solution = rs.value_iteration(rs.GridWorld())
    assert solution.values[0] == pytest.approx(0.99**7, rel=1e-14)
    assert solution.optimal[0].tolist() == [False, True, False, True]


def test_a_cycle_that_pays_without_a_discount_is_reported():
    with pytest.raises(ValueError, match="did not settle"):
        rs.value_iteration(rs.GridWorld((1, 2), step_reward=1), discount_factor=1)


def test_in_the_example_only_the_plain_bonus_teaches_circling(pytestconfig):
    example = runpy.run_path(pytestconfig.rootpath / "examples/distance_bonus.py")
    world, (bonus, potential) = example["world"], example["policies"].values()
    walk = greedy_walk(world, bonus)
    assert 24 not in walk
    assert world.ahead(walk[-1], bonus[walk[-1]].argmax()) in walk[:-1]
    assert greedy_walk(world, potential)[8:] == [24]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"probability": 0.5}, "action 0 in state 0 sum to 0.5"),
        ({"state": [0, 0]}, "sum to 2"),
        ({"next_state": [1, 2]}, "next_state"),
        ({"next_state": [0.5, 1]}, "whole"),
        ({"action": 256}, "action"),
        ({"reward": [0, np.nan]}, "reward"),
        ({"reward": [1, 2, 3]}, "shapes"),
        ({"reward": "1"}, "numbers"),
        ({"start": [1, 1]}, "start"),
    ],
)
def test_an_unsound_table_is_refused_with_its_cause(change, cause):
    sound = {"state": [0, 1], "action": 0, "next_state": [1, 0], "start": [1, 0]}
    with pytest.raises(ValueError, match=cause):
        rs.TabularWorld(**sound | change)
