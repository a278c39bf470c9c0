"""Finding buttons that clear a level, or showing how far a runner can get."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from rewardsmith import _checks, kernels

from ._game import Game, Outcome, hold_of, table_of
from ._level import TILE_PX, Level

if TYPE_CHECKING:
    from rewardsmith.kernels._solver import Grid, Search

MAX_STATES = 8_000_000  # about 60 bytes each
STATES_PER_CALL = 100_000  # into the kernel, so that an interrupt is soon seen
OBSTACLE_COLUMNS = 12  # behind the furthest point: a run-up and the longest usual jump

COARSE: Grid = {"shift": 4, "speeds": 1, "phases": 4, "stride": 6, "careful": False}
MEDIUM: Grid = {"shift": 3, "speeds": 2, "phases": 6, "stride": 3, "careful": False}
FINE: Grid = {"shift": 2, "speeds": 4, "phases": 12, "stride": 1, "careful": True}

Status = Literal["cleared", "exhausted", "gave up"]


class Solution(NamedTuple):
    """What a search of a level found.

    Attributes:
        status: ``"exhausted"`` if no state was left to try, on a grid of 8 px everywhere and of
            4 px before the furthest point; ``"gave up"`` if the limit on states came first.
        actions: One for each tick, from the start to the goal or to the furthest point.
        outcome: Of playing them in the game.
        column: With ``row``, the level's tile nearest to where they end, from 0.
    """

    status: Status
    actions: list[int]
    outcome: Outcome
    column: int
    row: int
    n_states: int


def solve(level: Level, skill: str = "expert", *, max_states: int = MAX_STATES) -> Solution:
    """Search for actions that clear a level, changing them no more often than the skill allows."""
    hold = hold_of(skill)
    _checks.whole("max_states", max_states, 1, 60_000_000)
    kernel = kernels.load("_solver")
    # A greedy search is quick, but its routes may be too slow for a level that winds.
    for greed in (3, 1):
        search: Search = kernel.Search(table_of(level), _held(COARSE, hold), greed)
        status = _search(search, len(level.rows[0]), hold, max_states)
        if status == "cleared" or not search.met_tick_cap:
            break
    actions = search.route()
    game = Game(level)
    for action in actions:
        game.tick(action)
    if game.outcome.cleared != (status == "cleared"):
        raise RuntimeError(f"the solver and the game disagree about {level.name}")
    column, row = (int(px // TILE_PX) for px in game.runner[:2])
    row = min(max(row, 0), len(level.rows) - 1)
    return Solution(status, actions, game.outcome, column, row, search.n_states)


def _held(grid: Grid, hold: int) -> Grid:
    return grid | {"stride": max(grid["stride"], hold)}


def _search(search: Search, n_columns: int, hold: int, max_states: int) -> Status:
    """Search coarsely, and look closer only once that has run dry, at the obstacle first."""
    while not search.cleared:
        if search.is_drained:
            edge = search.furthest_column
            obstacle = edge - OBSTACLE_COLUMNS, edge + 2
            for first, last, grid in (*obstacle, MEDIUM), (*obstacle, FINE), (0, n_columns, MEDIUM):
                search.refine(first, last, _held(grid, hold))
                if not search.is_drained:
                    break
            else:
                return "exhausted"
        if search.n_states >= max_states:
            return "gave up"
        search.run(min(search.n_states + STATES_PER_CALL, max_states))
    return "cleared"
