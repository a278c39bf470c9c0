"""The loops over a block of agents that Numba compiles around a user's functions.

They are the hooks of ``native/worlds/compiled.pxi``. ``_build`` copies each with the names below
bound to one world's, so that the sizes are constants and the user's functions inline.

An exception cannot reach the rollout. It ends its episode and is noted in the fault record.
"""

from typing import Any

from numba import carray, literal_unroll
from numba.extending import intrinsic

# Bound for each world.
reset: Any = None
observe: Any = None
step: Any = None
extras: Any = None  # with_data or without_data
AGENT: Any = None  # dtypes
FAULT: Any = None
DATA: Any = None
DATA_SHAPE: Any = None
COLUMNS: Any = None  # an outcome's column for each of FIELDS
FIELDS: Any = None
N_INPUTS = N_OUTPUTS = OUTCOME_WIDTH = MAX_STEPS = LANES = 0

IN_RESET, IN_OBSERVE, IN_STEP = 1, 2, 3


@intrinsic  # type: ignore[untyped-decorator]
def read_only(_: Any, array: Any) -> Any:
    """Return the same array, with a type that makes a store to it a compile error."""
    return array.copy(readonly=True)(array), lambda _, __, ___, arguments: arguments[0]


def with_data(data: Any) -> Any:
    return (read_only(carray(data, DATA_SHAPE, DATA)),)


def without_data(data: Any) -> Any:
    return ()


# These three stand apart from the hooks because Numba cannot unpack arguments inside a `try`.
def reset_one(agent: Any, data: Any) -> None:
    reset(agent, agent._random, *extras(data))


def observe_one(agent: Any, inputs: Any, data: Any) -> None:
    observe(agent, inputs, *extras(data))


def step_one(agent: Any, outputs: Any, data: Any) -> Any:
    return step(agent, outputs, agent._random, *extras(data))


def note_fault(fault: Any, where: int, agents: Any, lane: int) -> bool:
    """End an agent's episode, keep its state if the fault is the first, and say whether it is."""
    agents[lane]._running = 0
    record = carray(fault, 1, FAULT)[0]
    if record.where:
        return False
    record.where = where
    record.agent = agents[lane]
    return True


def reset_hook(data: Any, state: Any, fault: Any, lane: int, seed: int) -> None:
    agents = carray(state, LANES, AGENT)
    agent = agents[lane]
    agent._random[0] = seed
    agent._running = 1
    try:
        reset_one(agent, data)
    except Exception:
        note_fault(fault, IN_RESET, agents, lane)


def observe_hook(data: Any, state: Any, fault: Any, inputs: Any) -> None:
    agents = carray(state, LANES, AGENT)
    block = carray(inputs, (N_INPUTS, LANES))
    for index in range(N_INPUTS * LANES):
        inputs[index] = 0
    for lane in range(LANES):
        agent = agents[lane]
        if agent._running:
            try:
                observe_one(agent, block[:, lane], data)
            except Exception:
                note_fault(fault, IN_OBSERVE, agents, lane)


def step_hook(data: Any, state: Any, fault: Any, outputs: Any, running: Any) -> int:
    agents = carray(state, LANES, AGENT)
    block = read_only(carray(outputs, (N_OUTPUTS, LANES)))
    n_running = 0
    for lane in range(LANES):
        agent = agents[lane]
        if agent._running:
            try:
                ended = step_one(agent, block[:, lane], data)
                agent._steps += 1
                if ended or agent._steps == MAX_STEPS:
                    agent._running = 0
            except Exception:
                if note_fault(fault, IN_STEP, agents, lane):
                    for index in range(N_OUTPUTS):
                        carray(fault, 1, FAULT)[0].outputs[index] = block[index, lane]
        running[lane] = agent._running
        n_running += agent._running
    return n_running


def outcome_hook(data: Any, state: Any, fault: Any, lane: int, outcome: Any) -> None:
    agent = carray(state, LANES, AGENT)[lane]
    for column in range(OUTCOME_WIDTH):
        outcome[column] = 0
    index = 0
    for field in literal_unroll(FIELDS):
        outcome[COLUMNS[index]] = agent[field]
        index += 1  # noqa: SIM113 (Numba unrolls only a bare loop)


HELPERS = reset_one, observe_one, step_one, note_fault
