"""The network evaluator: node = activation(bias + response * aggregation(weight * source))."""

from .activations import (
    ABS,
    CLAMPED,
    CUBE,
    ELU,
    EXP,
    GAUSS,
    HAT,
    INV,
    LELU,
    LOG,
    RELU,
    SELU,
    SIGMOID,
    SIN,
    SOFTPLUS,
    SQUARE,
    TANH,
    activation,
)
from .aggregations import PRODUCT, SUM, add_up, aggregate_otherwise
from .block import Block
from .scalars import Floats, f32, i32, mul, portable


@portable
def squash(kind: i32, block: Block, row: i32, width: i32, total: Floats) -> None:
    """Apply one activation in the lanes that have it."""
    if (block.kinds[row] & kind) != 0:
        for lane in range(width):
            z: f32 = total[lane]
            result: f32 = activation(kind, z)
            total[lane] = result if (block.kind[row * width + lane] & kind) != 0 else z


@portable
def squash_all(block: Block, row: i32, width: i32, total: Floats) -> None:
    """Apply each lane's activation. Every kind is spelt out so that each gets a vector loop."""
    squash(SIGMOID, block, row, width, total)
    squash(TANH, block, row, width, total)
    squash(CLAMPED, block, row, width, total)
    squash(SIN, block, row, width, total)
    squash(GAUSS, block, row, width, total)
    squash(RELU, block, row, width, total)
    squash(ELU, block, row, width, total)
    squash(LELU, block, row, width, total)
    squash(SELU, block, row, width, total)
    squash(SOFTPLUS, block, row, width, total)
    squash(INV, block, row, width, total)
    squash(LOG, block, row, width, total)
    squash(EXP, block, row, width, total)
    squash(ABS, block, row, width, total)
    squash(HAT, block, row, width, total)
    squash(SQUARE, block, row, width, total)
    squash(CUBE, block, row, width, total)


@portable
def preactivation(block: Block, at: i32, total: f32) -> f32:
    bias: f32 = block.bias[at]
    return bias + mul(block.response[at], total)


@portable
def fire_alike(kind: i32, block: Block, row: i32, slot: i32, width: i32, total: Floats) -> None:
    """Finish a row in which every lane sums and has this activation, in one pass."""
    for lane in range(width):
        total[lane] = activation(kind, preactivation(block, row * width + lane, total[lane]))
    for lane in range(width):
        block.value[slot * width + lane] = total[lane]


@portable
def fire_mixed(block: Block, row: i32, slot: i32, width: i32, total: Floats) -> None:
    """Finish any row, with a pass for each kind that is in it."""
    if block.kinds[row] >= PRODUCT:
        aggregate_otherwise(block, row, width, total)
    for lane in range(width):
        total[lane] = preactivation(block, row * width + lane, total[lane])
    squash_all(block, row, width, total)
    for lane in range(width):
        block.value[slot * width + lane] = total[lane]


@portable
def activate(block: Block, width: i32, begun: Floats, total: Floats) -> None:
    """Compute every row from the inputs in ``block.value``.

    Each sum goes on from ``begun[row * width + lane]``. ``total`` is scratch, one per lane.
    """
    for turn in range(block.n_hidden + block.n_outputs):
        hidden: bool = turn < block.n_hidden
        row: i32 = turn + block.n_outputs if hidden else turn - block.n_hidden
        slot: i32 = block.n_inputs + row + (block.lag if hidden else 0)
        for lane in range(width):
            total[lane] = begun[row * width + lane]
        add_up(block, row, width, total)
        if block.kinds[row] == SUM | CLAMPED:
            fire_alike(CLAMPED, block, row, slot, width, total)
        elif block.kinds[row] == SUM | SIGMOID:
            fire_alike(SIGMOID, block, row, slot, width, total)
        else:
            fire_mixed(block, row, slot, width, total)
    if block.lag != 0:
        start: i32 = (block.n_inputs + block.n_outputs) * width
        for index in range(start, start + block.n_hidden * width):
            block.value[index] = block.value[index + block.lag * width]
