"""A world run by CPython: slow, but with tracebacks and a debugger."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from rewardsmith import _checks
from rewardsmith.neat import Genome

from ._random import uniform
from ._world import World

DRY_RUN_STEPS = 20


class State:
    """An agent's fields as attributes, with the types that the world gave them."""

    _record: Any

    def __init__(self, record: Any) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return self._record[self._field(name)]

    def __setattr__(self, name: str, value: object) -> None:
        self._record[self._field(name)] = np.asarray(value)  # an array casts and wraps as C does

    def __reduce__(self) -> tuple[Any, ...]:
        return State, (self._record.copy(),)

    def __repr__(self) -> str:
        values = (f"{name}={self._record[name].tolist()}" for name in self._names())
        return f"State({', '.join(values)})"

    def _names(self) -> list[str]:
        return [name for name in self._record.dtype.names if not name.startswith("_")]

    def _field(self, name: str) -> str:
        if name not in self._record.dtype.fields:
            raise AttributeError(_checks.unknown("field", name, self._names()))
        return name


def call(world: World, role: str, record: Any, values: Any = None) -> Any:
    """Call one of the user's functions, and explain what it raises. ``values`` is its array."""
    arguments: list[object] = [State(record)]
    arguments += [] if role == "reset" else [values]
    arguments += [] if role == "observe" else [record["_random"]]
    arguments += [] if world.data is None else [world.data]
    try:
        with np.errstate(all="ignore"):  # compiled, it gives infinities silently too
            return world.functions[role](*arguments)
    except Exception as error:
        place = [
            each for each in traceback.extract_tb(error.__traceback__) if each.filename != __file__
        ]
        message = f"{role} raised {type(error).__name__}: {error}"
        if isinstance(error, IndexError) and role != "reset":
            kind = "inputs" if role == "observe" else "outputs"
            message += f" (the network has n_{kind}={len(values)})"
        if place:
            message += f"\n  {place[-1].filename}, line {place[-1].lineno}: {place[-1].line}"
        raise ValueError(message) from error


def episode(
    world: World, n_inputs: int, act: Callable[[Any], Sequence[float]], seed: int
) -> Iterator[State]:
    """Yield a copy of the state after the reset and after each step."""
    record = np.zeros(1, world.dtype)[0]
    record["_random"][0] = seed if world.seeded else 0
    call(world, "reset", record)
    yield State(record.copy())
    for _ in range(world.max_steps):
        inputs = np.zeros(n_inputs, np.float32)
        if (returned := call(world, "observe", record, inputs)) is not None:
            raise ValueError(
                f"observe must fill in inputs, as in inputs[0] = state.x, not return {returned!r}"
            )
        outputs = np.array(act(inputs), np.float32)
        outputs.flags.writeable = False
        ended = call(world, "step", record, outputs)
        if not isinstance(ended, bool | np.bool_):
            raise ValueError(
                f"step must return True if the episode has ended and False if not, not {ended!r}"
            )
        yield State(record.copy())
        if ended:
            return


def play(world: World, genome: Genome, seed: int) -> list[State]:
    """Return the states of one episode of a genome, from the reset to the end."""
    return list(episode(world.with_own_math(), genome.n_inputs, genome.network().activate, seed))


def dry_run(world: World, n_inputs: int, n_outputs: int) -> None:
    """Play a few random steps, so that a plain mistake is found before Numba words it."""

    def run() -> list[bytes]:
        random = np.zeros(1, np.uint64)
        steps = episode(world, n_inputs, lambda _: [uniform(random) for _ in range(n_outputs)], 0)
        return [
            np.asarray(getattr(state, name)).tobytes()
            for state in islice(steps, DRY_RUN_STEPS)
            for name in world.fields
        ]

    if run() != run():
        raise ValueError(
            "the world played two different episodes from one seed. Take random numbers from "
            "uniform(random) and normal(random), and keep all that changes in the state."
        )
