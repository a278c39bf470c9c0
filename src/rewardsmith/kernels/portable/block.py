"""The layout of networks that are evaluated side by side, one in each lane.

A *row* is a node that is computed: first the outputs, then the hidden nodes, each after those that
it reads. A *slot* is a value that can be read: the inputs, then the rows. A row's *terms* are the
slots that any lane connects to it, in rising order. A lane that lacks a term has a NaN weight there
and is masked out, so its arithmetic is the same whatever its neighbouring lanes hold.

A row's sum may begin with terms that were added elsewhere (see ``native/rollout/direct.pxi``).
A single network is a block of width 1.
"""

from typing import NamedTuple

from .scalars import Floats, Ints, i32


class Block(NamedTuple):
    n_inputs: i32
    n_outputs: i32
    n_hidden: i32
    lag: i32  # 0 if feed-forward; else a hidden result waits this many slots on until all have read
    first: Ints  # [row]: its first term
    last: Ints  # [row]: one past its last term
    kinds: Ints  # [row]: the union of `kind` over the lanes
    source: Ints  # [term]: the slot that it reads
    place: Ints  # [term]: where its weights are
    weight: Floats  # [place * width + lane]
    bias: Floats  # [row * width + lane]
    response: Floats  # [row * width + lane]
    kind: Ints  # [row * width + lane]: an activation's bit and an aggregation's bit
    value: Floats  # [slot * width + lane]
    work: Floats  # [WORK_ROWS * width]: scratch for aggregations other than the sum


WORK_ROWS = 5
