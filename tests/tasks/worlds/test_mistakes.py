"""A mistake in a user's world is explained in the user's terms, and never crashes the kernel."""

import sys

import numpy as np
import pytest

import rewardsmith as rs

NEAT = rs.NeatConfig(n_inputs=2, n_outputs=1, population=10)
PRICES = {"x": 1.0}


def reset(state, random):
    state.x = 0


def observe(state, inputs):
    inputs[0] = state.x


def step(state, outputs, random):
    state.x += 1
    return False


def task(rewards=None, score="x", **changes):
    parts = {"reset": reset, "observe": observe, "step": step, "max_steps": 100}
    world = rs.World(**parts | {"state": {"x": int, "trail": (float, 50)}} | changes)
    return rs.WorldTask(world, NEAT, rewards=rewards or {"x": 1}, score=score, generations=2)


def misspelt(state, random):
    state.trial[0] = 1


def too_many_inputs(state, inputs):
    inputs[2] = 1


def unseeded(state, random):
    state.trail[0] = np.random.default_rng().random()


def writes_outputs(state, outputs, random):
    outputs[0] = 1
    return True


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"step": lambda state, action: 0}, r"step\(state, outputs, random\).*\(state, action\)"),
        ({"step": lambda state, random, outputs: 0}, r"takes \(state, random, outputs\)"),
        ({"reset": lambda state, *rest: 0}, r"reset\(state, random\)"),
        ({"reset": lambda state, random, data: 0}, "given data only if World is"),
        ({"data": [1, 2]}, r"reset\(state, random, data\)"),
        ({"data": ["a"]}, "data must be an array of numbers"),
        ({"observe": print}, "observe must be a plain function"),
        ({"observe": lambda state, inputs: [1, 2]}, "observe must fill in inputs"),
        ({"step": lambda state, outputs, random: 1.5}, "step must return True if .* not 1.5"),
        ({"reset": misspelt}, r"(?s)did you mean 'trail'.*line \d+: state.trial\[0\] = 1"),
        ({"observe": too_many_inputs}, r"(?s)n_inputs=2.*inputs\[2\] = 1"),
        ({"reset": unseeded}, "two different episodes from one seed"),
        ({"step": writes_outputs}, "read-only"),
        ({"state": {"x": 0.5}}, "the field x needs a type"),
        ({"state": {"x": str}}, "the field x needs a type"),
        ({"state": {"x": (float, 10**6)}}, "the state's size in bytes"),
        ({"rewards": {"xx": 1}}, "reward xx is read from the state.*did you mean 'x'"),
        ({"score": "trail"}, "the field trail is an array"),
    ],
)
def test_a_mistake_is_found_before_anything_is_compiled(changes, message):
    with pytest.raises(ValueError, match=message):
        task(**changes)


def test_what_numba_cannot_compile_is_shown_with_its_line():
    def priced(state, random):
        state.x = PRICES["x"]

    with pytest.raises(ValueError, match="cannot compile reset") as raised:
        rs.train(task(reset=priced))
    first, place, _ = str(raised.value).splitlines()
    assert "PRICES" in first
    assert place.endswith('state.x = PRICES["x"]')


@pytest.mark.heavy
def test_an_index_out_of_range_deep_in_an_episode_stops_the_training():
    def overrun(state, outputs, random):
        state.trail[state.x] = outputs[0]
        state.x += 1
        return False

    with pytest.raises(ValueError, match=r"(?s)step raised IndexError.*trail\[state.x\].*x=50"):
        rs.train(task(step=overrun))


@pytest.mark.parametrize("role", ["observe", "step"])
@pytest.mark.heavy
def test_an_exception_in_one_lane_of_a_vectorised_world_stops_the_training(role):
    in_step = role == "step"

    def look(state, inputs):
        inputs[0] = state.x
        if not in_step and state.x == 30:
            raise RuntimeError("too far")

    def count(state, outputs, random):
        if in_step and state.x == 30:
            raise RuntimeError("too far")
        state.x += outputs[0] > 0.5
        return False

    world = task(observe=look, step=count, state={"x": int})
    assert world.is_vectorised
    with pytest.raises(ValueError, match=rf"(?s){role} raised RuntimeError: too far.*x=30"):
        rs.train(world)


def test_a_state_starts_from_zeros_and_an_overflow_ranks_last():
    def gamble(state, outputs, random):
        state.trail[0] += 1
        state.x = state.trail[0] if outputs[0] > 0.5 else np.nan
        return False

    world = task(step=gamble, state={"x": float, "trail": (float, 1)}, max_steps=7)
    assert {rs.train(world, seed=seed).score for seed in range(8)} == {7}


def test_a_missing_numba_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(ImportError, match=r"pip install .\.\[numba\]"):
        task()
