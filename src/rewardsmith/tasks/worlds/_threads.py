"""A user's world as one GPU thread plays it: what ``_driver`` does for a block of lanes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rewardsmith.kernels.cuda import Rules, shaped

from ._world import World

MAX_STATE_BYTES = 4096  # the driver sets this much aside for every thread that a device can hold


def thread_rules(
    world: World, n_inputs: int, n_outputs: int, columns: dict[int, str], width: int
) -> Rules:
    """Return the rules whose outcome has these fields in these columns."""
    if world.dtype.itemsize > MAX_STATE_BYTES:
        raise ValueError(
            f"device 'cuda' takes a state of up to {MAX_STATE_BYTES} bytes, and this world's has "
            f"{world.dtype.itemsize}; what no agent changes belongs in data"
        )
    begin, look, act = _taking_data(world)
    seeded, max_steps = world.seeded, world.max_steps
    write = _writing(list(columns.items()))

    def reset(state: Any, data: Any, variant: int, low: int, high: int) -> None:
        if seeded:
            upper = np.uint64(np.uint32(high)) << np.uint64(32)
            state._random[0] = upper | np.uint64(np.uint32(low))
        begin(state, state._random, data)

    def observe(state: Any, data: Any, inputs: Any) -> None:
        for index in range(n_inputs):
            inputs[index] = np.float32(0.0)
        look(state, shaped(inputs, (n_inputs,)), data)

    def step(state: Any, data: Any, outputs: Any) -> Any:
        ended = act(state, shaped(outputs, (n_outputs,)), state._random, data)
        state._steps += 1
        return ended or state._steps == max_steps

    def outcome(state: Any, data: Any, row: Any) -> None:
        write(state, row)

    data = np.dtype(np.float64) if world.data is None else world.data.dtype
    return Rules(world.dtype, data, reset, observe, step, outcome, width, finite_inputs=False)


def _taking_data(world: World) -> tuple[Callable[..., Any], ...]:
    """Return the user's three functions, each taking the data last whether or not there is any."""
    reset, observe, step = world.functions.values()
    if world.data is None:
        return (
            lambda state, random, _: reset(state, random),
            lambda state, inputs, _: observe(state, inputs),
            lambda state, outputs, random, _: step(state, outputs, random),
        )
    shape = world.data.shape
    return (
        lambda state, random, data: reset(state, random, shaped(data, shape)),
        lambda state, inputs, data: observe(state, inputs, shaped(data, shape)),
        lambda state, outputs, random, data: step(state, outputs, random, shaped(data, shape)),
    )


def _writing(columns: Sequence[tuple[int, str]]) -> Callable[[Any, Any], None]:
    """Return a function that copies fields to columns. Each name must compile as a constant."""
    if len(columns) == 1:
        ((column, field),) = columns

        def write_one(state: Any, row: Any) -> None:
            row[column] = np.float64(state[field])

        return write_one
    first, rest = _writing(columns[: len(columns) // 2]), _writing(columns[len(columns) // 2 :])

    def write_all(state: Any, row: Any) -> None:
        first(state, row)
        rest(state, row)

    return write_all
