"""One episode on one thread: the kernel, as plain Python around a world and a network.

A generation lasts as long as its longest episode, so what counts is the time that one thread takes
over one tick. Hence the agent's state, its inputs and its weights all stay in registers.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..portable.block import WORK_ROWS
from ..portable.program import (
    DESCRIPTOR_HIDDEN,
    DESCRIPTOR_PROGRAM,
    DESCRIPTOR_SEED,
    DESCRIPTOR_VARIANT,
    DESCRIPTOR_WORDS,
)
from ..portable.scalars import f32, f64, i32, portable
from ._networks import Networks, dense_evaluator, sparse_evaluator
from ._primitives import array_type, local, offset_by


class Rules(NamedTuple):
    """A world as one thread plays it. ``data`` is an array that every thread shares."""

    state: np.dtype[Any]
    data: np.dtype[Any]
    reset: Callable[..., None]  # (state, data, variant, the seed's low word, its high word)
    observe: Callable[..., None]  # (state, data, inputs)
    step: Callable[..., Any]  # (state, data, outputs), and says whether the episode has ended
    outcome: Callable[..., None]  # (state, data, row)
    outcome_width: int
    finite_inputs: bool


def episode(rules: Rules, networks: Networks, max_hidden: int) -> Callable[..., None]:
    """Return the function that plays a thread's descriptor. It writes outcomes [column, thread]."""
    state_type, _, reset, observe, step, outcome, width, finite_inputs = rules
    n_inputs, n_outputs, recurrent, _ = networks
    dense_hidden, dense_words = networks.dense_hidden, networks.dense_words
    activate_dense = dense_evaluator(networks, finite_inputs)
    block_of, activate_sparse = sparse_evaluator(networks)
    inputs_type, outputs_type = array_type(f32, n_inputs), array_type(f32, n_outputs)
    program_type, memory_type = array_type(f32, dense_words), array_type(f32, dense_hidden)
    value_type = array_type(f32, n_inputs + n_outputs + max_hidden * (1 + recurrent))
    work_type, row_type = array_type(f32, WORK_ROWS), array_type(f64, width)

    @portable
    def play(
        thread: i32,
        n_threads: i32,
        descriptors: Any,
        ints: Any,
        floats: Any,
        data: Any,
        outcomes: Any,
    ) -> None:
        """``ints`` and ``floats`` are the same words, which hold the programs."""
        descriptor = offset_by(descriptors, thread * DESCRIPTOR_WORDS)
        start, n_hidden = descriptor[DESCRIPTOR_PROGRAM], descriptor[DESCRIPTOR_HIDDEN]
        state, inputs, outputs = local(state_type), local(inputs_type), local(outputs_type)
        low, high = descriptor[DESCRIPTOR_SEED], descriptor[DESCRIPTOR_SEED + 1]
        reset(state, data, descriptor[DESCRIPTOR_VARIANT], low, high)

        program, memory = local(program_type), local(memory_type)
        for index in range(dense_words):  # if it is shorter, into the next or into the slack
            program[index] = floats[start + index]
        value, work = local(value_type), local(work_type)

        ended = False
        while not ended:
            observe(state, data, inputs)
            if n_hidden <= dense_hidden:
                activate_dense(program, n_hidden, memory, inputs, outputs)
            else:
                block = block_of(
                    offset_by(ints, start), offset_by(floats, start), n_hidden, value, work
                )
                activate_sparse(block, inputs, outputs)
            ended = step(state, data, outputs)

        row = local(row_type)
        outcome(state, data, row)
        for column in range(width):
            outcomes[column * n_threads + thread] = row[column]

    return play
