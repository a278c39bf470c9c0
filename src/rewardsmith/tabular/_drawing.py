"""A Q-table over a grid, as plain data to draw."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ._moves import ACTION_NAMES, Cell
from ._world import Doubles


class Panel(NamedTuple):
    """One grid of a policy. Its lists are indexed [row][column], from the top left.

    Attributes:
        values: The highest Q in each cell; None where the agent never acts, as at the goal.
        actions: The name of the greedy action; None there too, and where nothing was learned.
        walls: Pairs of neighbouring cells with a wall between them.
        marks: What stands in a cell: "start", "goal", "pit", "wall", "food" or "water".
    """

    title: str
    values: list[list[float | None]]
    actions: list[list[str | None]]
    walls: Sequence[tuple[Cell, Cell]]
    marks: Mapping[Cell, str]


def make_panel(
    title: str,
    q: Doubles,
    marks: Mapping[Cell, str],
    walls: Sequence[tuple[Cell, Cell]] = (),
    action_names: Sequence[str] = ACTION_NAMES,
) -> Panel:
    """Return the panel of ``q[row, column, action]``. Of tied actions, it shows the first."""
    best = q.max(axis=2)
    values = best.tolist()
    names = np.array([*action_names, None], object)
    actions = names[np.where(best > q.min(axis=2), q.argmax(axis=2), -1)].tolist()
    for (row, column), mark in marks.items():
        if mark in ("goal", "pit", "wall"):
            values[row][column] = actions[row][column] = None
    return Panel(title, values, actions, walls, marks)
