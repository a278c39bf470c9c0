"""Skyline Run as one GPU thread plays it: the portable rules, with a single lane."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from rewardsmith.kernels.cuda import BoundKernel, Kernel, Networks, Rules
from rewardsmith.kernels.portable import skyline_rules as rules
from rewardsmith.kernels.portable.outcome import TERMS
from rewardsmith.kernels.portable.scalars import portable
from rewardsmith.kernels.portable.skyline_lives import Lives, begin_lives, skip_repeats, watch
from rewardsmith.kernels.portable.skyline_outcome import write_outcome
from rewardsmith.kernels.portable.skyline_senses import press, sense

from ._game import SKILLS, table_of
from ._level import Level
from ._training import HAND_TUNED

# One record stands for both of the rules' named tuples.
RUNNER = np.dtype([(name, np.int32, (1,)) for name in rules.Runners._fields + Lives._fields])


@lru_cache(maxsize=16)
def make_kernel(levels: tuple[Level, ...], skill: str, networks: Networks) -> BoundKernel:
    """Return a GPU's kernel that plays what ``make_world`` does."""
    tables = [table_of(level) for level in levels]
    starts = np.cumsum([len(tables), *map(len, tables[:-1])], dtype=np.int32)
    return BoundKernel(_kernel(SKILLS[skill], networks), np.concatenate([starts, *tables]))


@cache
def _kernel(hold: int, networks: Networks) -> Kernel:
    return Kernel(thread_rules(hold, networks.recurrent), networks)


def thread_rules(hold: int, recurrent: bool) -> Rules:
    """Return the rules for ``hold`` ticks a decision. Their data begins with the levels' places."""

    @portable
    def reset(state: Any, table: Any, variant: int, low: int, high: int) -> None:
        rules.reset(state, 0, table, table[variant])
        begin_lives(state, 0, recurrent)

    @portable
    def observe(state: Any, table: Any, inputs: Any) -> None:
        sense(state, 0, 1, inputs)

    @portable
    def step(state: Any, table: Any, outputs: Any) -> Any:
        press(state, 0, 1, outputs)
        for _ in range(hold):
            watch(state, state, 0)
            rules.move(state, 0)
            skip_repeats(state, state, 0, hold)
            rules.look(state, 0, table)
        return state.running[0] == 0

    @portable
    def outcome(state: Any, table: Any, row: Any) -> None:
        write_outcome(state, 0, table, state.skipped[0], row)

    width = TERMS + 1 + len(HAND_TUNED)
    return Rules(
        RUNNER, np.dtype(np.int32), reset, observe, step, outcome, width, finite_inputs=True
    )
