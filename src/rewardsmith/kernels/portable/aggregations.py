"""How a node combines its weighted inputs, with the names of neat-python.

The bits go on from the activations'. Each function leaves its answer in ``total[lane]``.
"""

from .block import Block
from .elementary import magnitude
from .scalars import Floats, f32, i32, mul, portable

SUM = 1 << 18
PRODUCT = 1 << 19
MAX = 1 << 20
MIN = 1 << 21
MAXABS = 1 << 22
MEDIAN = 1 << 23
MEAN = 1 << 24


@portable
def has_term(block: Block, weight: i32) -> bool:
    number: f32 = block.weight[weight]
    present: bool = number == number
    return present


@portable
def weighted(block: Block, weight: i32, value: i32) -> f32:
    """Return a term's value in one lane, which is NaN if the lane lacks the term."""
    return mul(block.weight[weight], block.value[value])


@portable
def add_up(block: Block, row: i32, width: i32, total: Floats) -> None:
    """Add a row's terms to what ``total`` holds."""
    for term in range(block.first[row], block.last[row]):
        weights: i32 = block.place[term] * width
        values: i32 = block.source[term] * width
        for lane in range(width):
            x: f32 = weighted(block, weights + lane, values + lane)
            total[lane] += x if has_term(block, weights + lane) else f32(0.0)


@portable
def combine(kind: i32, so_far: f32, x: f32) -> f32:
    if kind == PRODUCT:
        return mul(so_far, x)
    if kind == MAX:
        return x if x > so_far else so_far
    if kind == MIN:
        return x if x < so_far else so_far
    if kind == MAXABS:
        return x if magnitude(x) > magnitude(so_far) else so_far
    return so_far + x


@portable
def fold(kind: i32, block: Block, row: i32, width: i32, total: Floats) -> None:
    """Aggregate, in the lanes of this kind, by combining the terms one after another."""
    if (block.kinds[row] & kind) == 0:
        return
    work: Floats = block.work  # the result so far, then the count of terms
    for lane in range(width):
        work[lane] = f32(1.0) if kind == PRODUCT else f32(0.0)
        work[width + lane] = f32(0.0)
    for term in range(block.first[row], block.last[row]):
        weights: i32 = block.place[term] * width
        values: i32 = block.source[term] * width
        for lane in range(width):
            x: f32 = weighted(block, weights + lane, values + lane)
            so_far: f32 = work[lane]
            count: f32 = work[width + lane]
            combined: f32 = x if count == f32(0.0) else combine(kind, so_far, x)
            work[lane] = combined if has_term(block, weights + lane) else so_far
            work[width + lane] = count + f32(has_term(block, weights + lane))
    for lane in range(width):
        count = work[width + lane]
        result: f32 = work[lane] / (count if (kind == MEAN) & (count > f32(0.0)) else f32(1.0))
        other: f32 = total[lane]
        total[lane] = result if (block.kind[row * width + lane] & kind) != 0 else other


@portable
def median(block: Block, row: i32, width: i32, total: Floats) -> None:
    """Aggregate, in the median's lanes, by ranking each term among the rest: lanes cannot sort."""
    if (block.kinds[row] & MEDIAN) == 0:
        return
    work: Floats = block.work  # the low and high middle terms; counts below, equal to and above x
    for lane in range(2 * width):
        work[lane] = f32(0.0)
    for term in range(block.first[row], block.last[row]):
        weights: i32 = block.place[term] * width
        values: i32 = block.source[term] * width
        for lane in range(2 * width, 5 * width):
            work[lane] = f32(0.0)
        for rival in range(block.first[row], block.last[row]):
            rival_weights: i32 = block.place[rival] * width
            rival_values: i32 = block.source[rival] * width
            for lane in range(width):
                x: f32 = weighted(block, weights + lane, values + lane)
                y: f32 = weighted(block, rival_weights + lane, rival_values + lane)
                work[2 * width + lane] += f32(y < x)
                work[3 * width + lane] += f32(y == x)
                work[4 * width + lane] += f32(y > x)
        for lane in range(width):
            x = weighted(block, weights + lane, values + lane)
            equal: f32 = work[3 * width + lane]
            excess: f32 = work[4 * width + lane] - work[2 * width + lane]
            low: f32 = work[lane]
            work[lane] = x if (-equal < excess) & (excess <= equal) else low
            high: f32 = work[width + lane]
            work[width + lane] = x if (-equal <= excess) & (excess < equal) else high
    for lane in range(width):
        middle: f32 = mul(f32(0.5), work[lane] + work[width + lane])
        other: f32 = total[lane]
        total[lane] = middle if (block.kind[row * width + lane] & MEDIAN) != 0 else other


@portable
def aggregate_otherwise(block: Block, row: i32, width: i32, total: Floats) -> None:
    """Replace the sums in the lanes that aggregate in any other way."""
    fold(PRODUCT, block, row, width, total)
    fold(MAX, block, row, width, total)
    fold(MIN, block, row, width, total)
    fold(MAXABS, block, row, width, total)
    fold(MEAN, block, row, width, total)
    median(block, row, width, total)
