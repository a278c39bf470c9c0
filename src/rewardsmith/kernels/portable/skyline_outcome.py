"""What a finished run of Skyline Run reports."""

from .outcome import FAILURE, SCORE, SKIPPED, SUCCESS, TERMS, TICKS
from .scalars import Doubles, Ints, f64, i32, portable
from .skyline_rules import LIVES, Runners, cleared, max_px


@portable
def write_outcome(state: Runners, lane: i32, table: Ints, skipped: i32, outcome: Doubles) -> None:
    """The terms after the first are in the order of the rewards."""
    outcome[TICKS] = state.ticks[lane]
    outcome[SKIPPED] = skipped
    outcome[SCORE] = outcome[TERMS] = max_px(state, lane, table)
    outcome[SUCCESS] = outcome[TERMS + 2] = cleared(state, lane)
    outcome[FAILURE] = f64(state.deaths[lane]) / f64(LIVES)
    outcome[TERMS + 1] = state.checkpoints[lane]
    outcome[TERMS + 3] = cleared(state, lane) * (state.tick_cap[lane] - state.ticks[lane])
    outcome[TERMS + 4] = -state.deaths[lane]
