"""The loops over a block of agents that Numba compiles around a user's functions.

They are the hooks of ``native/worlds/compiled.pxi``. ``_build`` copies each with the names below
bound to one world's, so that the sizes are constants and the user's functions inline.

An exception cannot reach the rollout. It ends its episode, by making ``_running`` minus the place
where it was raised, and after the next step it is noted in the fault record.
"""

from typing import Any

import numpy as np
from numba import carray, literal_unroll

from ._intrinsics import assign, assume_no_overlap, clear, raises, read_only

# Bound for each world.
reset: Any = None
observe: Any = None
step: Any = None
extras: Any = None  # with_data or without_data
load: Any = None  # a layout's functions
store: Any = None
load_inputs: Any = None
store_inputs: Any = None
load_outputs: Any = None
answer: Any = None  # for `recall`, which lets Numba's cache keep it
FAULT: Any = None  # dtypes
DATA: Any = None
DATA_SHAPE: Any = None
COLUMNS: Any = None  # an outcome's column for each of FIELDS
FIELDS: Any = None
N_OUTPUTS = OUTCOME_WIDTH = MAX_STEPS = LANES = 0

IN_RESET, IN_OBSERVE, IN_STEP = 1, 2, 3


def with_data(data: Any) -> Any:
    return (read_only(carray(data, DATA_SHAPE, DATA)),)


def without_data(data: Any) -> Any:
    return ()


def reset_one(agent: Any, data: Any) -> None:
    reset(agent, agent._random, *extras(data))


def observe_one(agent: Any, inputs: Any, data: Any) -> None:
    observe(agent, inputs, *extras(data))


def step_one(agent: Any, outputs: Any, data: Any) -> None:
    ended = step(agent, outputs, agent._random, *extras(data))
    agent._steps += 1
    if ended or agent._steps == MAX_STEPS:
        agent._running = 0


def note_faults(fault: Any, state: Any, outputs: Any) -> None:
    """End the episodes that raised, and keep the state of the first that ever did."""
    record = carray(fault, 1, FAULT)
    for lane in range(LANES):
        agent = load(state, lane)
        if agent._running >= 0:
            continue
        if not record[0].where:
            record[0].where = -agent._running
            record[0].agent = agent
            for index in range(N_OUTPUTS):
                record[0].outputs[index] = outputs[index * LANES + lane]
        agent._running = 0
        store(state, lane, agent)


def reset_hook(data: Any, state: Any, lane: int, seed: int) -> None:
    # Whatever the user's reset leaves out must not depend on who had the lane before.
    agent = load(state, lane)
    clear(agent)
    agent._random[0] = seed
    agent._running = 1
    if raises(reset_one, (agent, data)):
        agent._running = -IN_RESET
    store(state, lane, agent)


def observe_lane(data: Any, state: Any, lane: int, block: Any) -> None:
    agent, inputs = load(state, lane), load_inputs(block, lane)
    inputs[:] = 0
    if agent._running > 0 and raises(observe_one, (agent, inputs, data)):
        agent._running = -IN_OBSERVE
    store(state, lane, agent)
    store_inputs(block, lane, inputs)


def step_lane(data: Any, state: Any, lane: int, block: Any) -> Any:
    agent, outputs = load(state, lane), read_only(load_outputs(block, lane))
    if agent._running > 0 and raises(step_one, (agent, outputs, data)):
        agent._running = -IN_STEP
    store(state, lane, agent)
    return agent._running


def observe_hook(data: Any, state: Any, width: int, inputs: Any) -> None:
    assume_no_overlap()
    for lane in range(min(width, LANES)):
        observe_lane(data, state, lane, inputs)


def step_hook(data: Any, state: Any, fault: Any, width: int, outputs: Any, running: Any) -> Any:
    assume_no_overlap()
    n_running = lowest = np.int32(0)
    for lane in range(min(width, LANES)):
        status = step_lane(data, state, lane, outputs)
        running[lane] = status > 0
        n_running = np.int32(n_running + running[lane])
        lowest = min(lowest, status)
    if lowest < 0:
        note_faults(fault, state, outputs)
    return n_running


def relocate_hook(state: Any, source: int, target: int) -> None:
    moved, agent = load(state, source), load(state, target)
    assign(agent, moved)
    moved._running = 0
    store(state, source, moved)
    store(state, target, agent)


def outcome_hook(state: Any, lane: int, outcome: Any) -> None:
    agent = load(state, lane)
    for column in range(OUTCOME_WIDTH):
        outcome[column] = 0
    index = 0
    for field in literal_unroll(FIELDS):
        outcome[COLUMNS[index]] = agent[field]
        index += 1  # noqa: SIM113 (Numba unrolls only a bare loop)


def recall() -> Any:
    return answer()


HELPERS = reset_one, observe_one, step_one, observe_lane, step_lane, note_faults
