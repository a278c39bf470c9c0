"""One network on one thread, from either kind of program (see ``portable.program``)."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..portable.activations import IDENTITY, activation
from ..portable.aggregations import SUM, add_up, aggregate_otherwise
from ..portable.block import Block
from ..portable.network import preactivation
from ..portable.program import ROW_BIAS, ROW_KIND, ROW_RESPONSE, ROW_WEIGHTS
from ..portable.scalars import bits_of, f32, i32, mul, portable
from ._primitives import array_type, local, offset_by

DENSE_WEIGHTS = 128  # what fits in a thread's 255 registers beside a world
MAX_DENSE_HIDDEN = 4


class Networks(NamedTuple):
    """What a kernel may assume of every network that it runs."""

    n_inputs: int
    n_outputs: int
    recurrent: bool
    kinds: int  # the union of the bits of their activations and aggregations

    @property
    def only_sums(self) -> bool:
        return self.kinds < 2 * SUM

    @property
    def dense_hidden(self) -> int:
        """The most hidden rows that a dense program has, or -1 if every program is sparse."""
        counts = range(MAX_DENSE_HIDDEN + 1) if self.only_sums else ()
        sizes = [(self.n_outputs + count) * (self.n_inputs + count) for count in counts]
        return sum(size <= DENSE_WEIGHTS for size in sizes) - 1

    @property
    def dense_words(self) -> int:
        """The size of the largest dense program."""
        count = self.dense_hidden
        return (self.n_outputs + count) * (ROW_WEIGHTS + self.n_inputs + count) * (count >= 0)


def squashing(networks: Networks) -> Callable[[i32, f32], f32]:
    """Return ``activation``, in a form from which the compiler drops the kinds that none has."""
    # A recurrent node that reads nothing is wired as an identity, of zero.
    activations = (networks.kinds | IDENTITY * networks.recurrent) & (SUM - 1)
    is_alone = activations.bit_count() == 1

    @portable
    def squash(kind: i32, z: f32) -> f32:
        return activation(activations if is_alone else kind & activations, z)

    return squash


def dense_evaluator(networks: Networks, finite_inputs: bool) -> Callable[..., None]:
    """Return the step of a dense program. With finite inputs, a missing input's weight is 0."""
    n_inputs, n_outputs, recurrent, _ = networks
    max_hidden = max(networks.dense_hidden, 0)
    row_words = ROW_WEIGHTS + n_inputs + max_hidden
    hidden_type = array_type(f32, max_hidden)
    squash = squashing(networks)

    @portable
    def compute(row: Any, inputs: Any, hidden: Any, n_readable: i32) -> f32:
        total = f32(0.0)
        for index in range(n_inputs):
            weight = row[ROW_WEIGHTS + index]
            if finite_inputs or weight == weight:
                total += mul(weight, inputs[index])
        for index in range(max_hidden):
            weight = row[ROW_WEIGHTS + n_inputs + index]
            if (index < n_readable) & (weight == weight):
                total += mul(weight, hidden[index])
        return squash(bits_of(row[ROW_KIND]), row[ROW_BIAS] + mul(row[ROW_RESPONSE], total))

    @portable
    def fire(index: i32, n_hidden: i32, program: Any, inputs: Any, read: Any, hidden: Any) -> None:
        if (index < max_hidden) & (index < n_hidden):
            row = offset_by(program, (n_outputs + index) * row_words)
            hidden[index] = compute(row, inputs, read, max_hidden if recurrent else index)

    @portable
    def activate(program: Any, n_hidden: i32, memory: Any, inputs: Any, outputs: Any) -> None:
        hidden = local(hidden_type)
        read = memory if recurrent else hidden
        # Spelt out, because the compiler leaves this loop rolled and the program in memory.
        fire(0, n_hidden, program, inputs, read, hidden)
        fire(1, n_hidden, program, inputs, read, hidden)
        fire(2, n_hidden, program, inputs, read, hidden)
        fire(3, n_hidden, program, inputs, read, hidden)
        for index in range(n_outputs):
            outputs[index] = compute(
                offset_by(program, index * row_words), inputs, read, max_hidden
            )
        for index in range(max_hidden):
            memory[index] = hidden[index]

    return activate


def sparse_evaluator(networks: Networks) -> tuple[Callable[..., Block], Callable[..., None]]:
    """Return a function that reads a sparse program as a block, and the step of that block."""
    n_inputs, n_outputs, recurrent, _ = networks
    only_sums, total_type = networks.only_sums, array_type(f32, 1)
    squash = squashing(networks)

    @portable
    def block_of(ints: Any, floats: Any, n_hidden: i32, value: Any, work: Any) -> Block:
        n_rows = n_outputs + n_hidden
        n_terms = ints[n_rows]
        kind = n_rows + 1
        source = kind + 3 * n_rows
        return Block(
            n_inputs,
            n_outputs,
            n_hidden,
            n_hidden * recurrent,
            ints,
            offset_by(ints, 1),
            offset_by(ints, kind),
            offset_by(ints, source),
            offset_by(ints, source + n_terms),
            offset_by(floats, source + 2 * n_terms),
            offset_by(floats, kind + n_rows),
            offset_by(floats, kind + 2 * n_rows),
            offset_by(ints, kind),
            value,
            work,
        )

    @portable
    def activate(block: Block, inputs: Any, outputs: Any) -> None:
        total = local(total_type)
        for index in range(n_inputs):
            block.value[index] = inputs[index]
        for turn in range(block.n_hidden + n_outputs):
            hidden = turn < block.n_hidden
            row = turn + n_outputs if hidden else turn - block.n_hidden
            total[0] = f32(0.0)
            add_up(block, row, 1, total)
            if not only_sums:
                aggregate_otherwise(block, row, 1, total)
            result = squash(block.kind[row], preactivation(block, row, total[0]))
            block.value[n_inputs + row + block.lag * hidden] = result
        for slot in range(n_inputs + n_outputs, n_inputs + n_outputs + block.lag):
            block.value[slot] = block.value[slot + block.lag]
        for index in range(n_outputs):
            outputs[index] = block.value[n_inputs + index]

    return block_of, activate
