"""A rectangle of cells to walk across."""

import os
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks, _files

from ._map import FLOOR, GOAL, MAX_CELLS, PIT, START, WALL, parse_map
from ._moves import MOVES, Cell
from ._world import MAX_REWARD, TabularWorld

DEFAULT_SIZE = 5, 5
DEFAULT_SEED = 7


class GridWorld:
    """A grid whose state is row * width + column. Actions 0 to 3 are up, down, left and right.

    A move into an edge or a wall stays put. A goal or a pit ends the episode.

    Args:
        size: Rows and columns of an open grid, with the start at the top left and the goal at the
            bottom right. The default is (5, 5).
        text: A map, instead: ``.`` floor, ``S`` start, ``G`` goal, ``#`` wall and ``X`` pit.
        goal_reward: Paid for the step that reaches a goal.
        pit_reward: Paid for the step into a pit.
        step_reward: Paid for any other step.
        slip: The probability that a move is replaced by one drawn from all four.

    Attributes:
        symbols: The map, as [row, column].
        state_space: The number of states, walls included.
        action_space: The number of actions.
        start: The state in which each episode begins.
        state: Where ``step`` has led.
    """

    action_space = len(MOVES)

    def __init__(
        self,
        size: tuple[int, int] | None = None,
        *,
        text: str | None = None,
        goal_reward: float = 1.0,
        pit_reward: float = 0.0,
        step_reward: float = 0.0,
        slip: float = 0.0,
    ) -> None:
        if text is not None and size is not None:
            raise ValueError("give a grid its size or its map, not both")
        self.symbols = _open_grid(size) if text is None else parse_map(text)
        self.symbols.setflags(write=False)
        flat = self.symbols.ravel()
        self.state_space = flat.size
        self.state = self.start = int(np.argmax(flat == START))
        self._slip = _checks.finite("slip", slip, 0, 1)
        self._ends = (flat == GOAL) | (flat == PIT) | (flat == WALL)
        self._ahead = _destinations(self.symbols == WALL, self._ends)
        self._pay = np.full(flat.size, _reward("step_reward", step_reward))
        self._pay[flat == GOAL] = _reward("goal_reward", goal_reward)
        self._pay[flat == PIT] = _reward("pit_reward", pit_reward)

    @classmethod
    def from_file(cls, path: str | os.PathLike[str], **options: float) -> Self:
        """Read a map. The options are the rewards and ``slip``."""
        return cls(None, text=_files.read_text(Path(path)), **options)

    @property
    def size(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        n_rows, n_columns = self.symbols.shape
        return n_rows, n_columns

    def state_to_index(self, cell: Cell) -> int:
        """Return the state of a (row, column)."""
        (row, column), (n_rows, n_columns) = _two("a cell", cell), self.size
        row = _checks.whole("the row", row, 0, n_rows - 1)
        return row * n_columns + _checks.whole("the column", column, 0, n_columns - 1)

    def reset(self, seed: int | None = None) -> int:
        """Go back to the start, and return that state. A seed restarts the stream of slips."""
        if seed is not None:
            self._random = np.random.default_rng(_checks.seed(seed))
        self.state = self.start
        return self.state

    def step(self, action: int) -> tuple[int, float, bool]:
        """Return the next state, the reward, and whether the episode has ended."""
        action = _checks.whole("action", action, 0, self.action_space - 1)
        if self._ends[self.state]:
            return self.state, 0.0, True
        if self._slip and self._random.random() < self._slip:
            action = int(self._random.integers(self.action_space))
        self.state = self.ahead(self.state, action)
        return self.state, float(self._pay[self.state]), bool(self._ends[self.state])

    def ahead(self, state: int, action: int) -> int:
        """Return where a move leads if it does not slip."""
        return int(self._ahead[state, action])

    @cached_property
    def _random(self) -> np.random.Generator:
        return np.random.default_rng(DEFAULT_SEED)

    @cached_property
    def distances(self) -> NDArray[np.intp]:
        """The Manhattan distance from each state to the nearest goal, heedless of walls."""
        from scipy.ndimage import distance_transform_cdt

        return np.asarray(distance_transform_cdt(self.symbols != GOAL, "taxicab"), np.intp).ravel()

    @cached_property
    def table(self) -> TabularWorld:
        """The same world as a table of transitions."""
        states = np.arange(self.state_space)[:, None, None]
        intended = np.arange(self.action_space)[:, None]
        made = intended.T if self._slip else intended
        arrivals = self._ahead[:, made]
        return TabularWorld(
            state=states,
            action=intended,
            next_state=arrivals,
            probability=self._slip / self.action_space + (1 - self._slip) * (made == intended),
            reward=np.where(self._ends[states], 0.0, self._pay[arrivals]),
            terminated=self._ends[arrivals],
            start=states.ravel() == self.start,
        )


def _two(name: str, pair: tuple[int, int]) -> tuple[int, int]:
    try:
        first, second = pair
    except TypeError, ValueError:
        raise ValueError(f"{name} is two numbers, rows before columns, not {pair!r}") from None
    return first, second


def _reward(name: str, value: float) -> float:
    return _checks.finite(name, value, -MAX_REWARD, MAX_REWARD)


def _open_grid(size: tuple[int, int] | None) -> NDArray[np.str_]:
    sides = _two("size", DEFAULT_SIZE if size is None else size)
    n_rows, n_columns = (_checks.whole("each side of a grid", each, 1, MAX_CELLS) for each in sides)
    _checks.whole("the number of cells", n_rows * n_columns, 1, MAX_CELLS)
    symbols = np.full((n_rows, n_columns), FLOOR)
    symbols[0, 0], symbols[-1, -1] = START, GOAL
    return symbols


def _destinations(walls: NDArray[np.bool_], ends: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the next state as [state, action]. No move leaves a state that ends the episode."""
    n_rows, n_columns = walls.shape
    states = np.arange(walls.size)[:, None]
    down, right = np.transpose(MOVES)
    rows = np.clip(states // n_columns + down, 0, n_rows - 1)
    columns = np.clip(states % n_columns + right, 0, n_columns - 1)
    return np.where(walls[rows, columns] | ends[:, None], states, rows * n_columns + columns)
