"""The greedy policy of a Q-table on a ``GridWorld``: as a panel, as arrows, and as a walk."""

import numpy as np
from numpy.typing import ArrayLike

from ._drawing import Panel, make_panel
from ._grid import GridWorld
from ._map import GOAL, PIT, START, WALL
from ._moves import ACTION_NAMES, ARROWS
from ._world import Doubles, numbers

UNLEARNED = "·"
MARKS = {START: "start", GOAL: "goal", PIT: "pit", WALL: "wall"}


def grid_panel(world: GridWorld, q: ArrayLike) -> Panel:
    """Return a Q-table's values and greedy actions as plain data to draw."""
    table = _checked(world, q).reshape(*world.size, -1)
    marks = {
        (row, column): mark
        for symbol, mark in MARKS.items()
        for row, column in np.argwhere(world.symbols == symbol).tolist()
    }
    return make_panel("Policy", table, marks)


def policy_rows(world: GridWorld, q: ArrayLike) -> list[str]:
    """Return the lines that ``display_policy`` prints."""
    signs = dict(zip((*ACTION_NAMES, None), ARROWS + UNLEARNED, strict=True))
    return [
        " ".join(
            symbol if symbol in (GOAL, PIT, WALL) else signs[action]
            for action, symbol in zip(actions, symbols, strict=True)
        )
        for actions, symbols in zip(
            grid_panel(world, q).actions, world.symbols.tolist(), strict=True
        )
    ]


def display_policy(world: GridWorld, q: ArrayLike) -> None:
    """Print the greedy action of each cell as an arrow, and goals, walls and pits as on a map.

    A cell whose actions all have the same value shows ``·``: nothing was learned there.
    """
    print(*policy_rows(world, q), sep="\n")


def greedy_walk(world: GridWorld, q: ArrayLike) -> list[int]:
    """Return the states along the arrows, from the start until they end or would repeat one."""
    table = _checked(world, q)
    visited: dict[int, None] = {}
    state = world.start
    while state not in visited:
        visited[state] = None
        if table[state].max() > table[state].min():
            state = world.ahead(state, int(table[state].argmax()))
    return list(visited)


def _checked(world: GridWorld, q: ArrayLike) -> Doubles:
    if not isinstance(world, GridWorld):
        raise ValueError(f"only a GridWorld has cells to show a policy in, not {world!r}")
    table, shape = numbers("q", q, -np.inf, np.inf), (world.state_space, world.action_space)
    if table.shape != shape:
        raise ValueError(f"this grid's Q-table has the shape {shape}, not {table.shape}")
    return table.astype(np.float64, copy=False)
