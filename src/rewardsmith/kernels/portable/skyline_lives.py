"""Lives that need not be played, because they would repeat the last one exactly.

Only enemies depend on the clock. So a network without memory, which met no enemy and reached no
new checkpoint before it died, does the very same in each life that it has left. On District 01
those lives are about two fifths of all ticks.

A tick is ``watch``, ``move``, ``skip_repeats`` and ``look``.
"""

from typing import NamedTuple

from .scalars import LaneInts, i32, portable
from .skyline_rules import LIVES, Runners


class Lives(NamedTuple):
    remembers: LaneInts  # 1 if the network is recurrent
    began: LaneInts  # the tick on which this life did
    spawn: LaneInts  # the checkpoints then
    met: LaneInts  # not 0 if an enemy has been in sight since
    skipped: LaneInts  # ticks


@portable
def begin_lives(lives: Lives, lane: i32, remembers: i32) -> None:
    lives.remembers[lane] = remembers
    lives.began[lane] = 0
    lives.spawn[lane] = 0
    lives.met[lane] = 0
    lives.skipped[lane] = 0


@portable
def watch(state: Runners, lives: Lives, lane: i32) -> None:
    lives.met[lane] |= state.enemy[lane]


@portable
def skip_repeats(state: Runners, lives: Lives, lane: i32, hold: i32) -> None:
    """After a death, end the run as its other lives would, if they are known.

    An action lasts ``hold`` ticks, even through a death, so both lives must begin on a decision.
    """
    if (state.respawning[lane] & state.running[lane]) != 0:
        ticks: i32 = state.ticks[lane]
        began: i32 = lives.began[lane]
        ahead: i32 = (ticks - began) * (LIVES - state.deaths[lane])
        blind: bool = (lives.met[lane] | lives.remembers[lane]) == 0
        alike: bool = (lives.spawn[lane] == state.checkpoints[lane]) & (began % hold == 0)
        if blind & alike & (ticks % hold == 0) & (ticks + ahead <= state.tick_cap[lane]):
            state.ticks[lane] = ticks + ahead
            state.deaths[lane] = LIVES
            state.running[lane] = 0
            lives.skipped[lane] = ahead
        lives.began[lane] = ticks
        lives.spawn[lane] = state.checkpoints[lane]
        lives.met[lane] = 0
