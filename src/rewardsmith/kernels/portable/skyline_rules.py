"""The rules of Skyline Run, in integers, for one runner in one lane.

A tick is ``move`` and then ``look``. They are apart because ``move`` is pure arithmetic, which
vectorises across lanes, and ``look`` reads the level, which does not. A block of lanes takes each
of their parts for all its lanes before the next.
"""

from typing import NamedTuple

from .scalars import Ints, LaneInts, i32, portable
from .skyline_table import (
    CELL_WORDS,
    CELLS,
    CHECKPOINTS,
    FLOOR_MAP,
    GOAL_X,
    JUMP_SPEED,
    N_ROWS,
    PATROL_COLUMN,
    PATROL_COLUMN_ZERO,
    PATROL_PHASE,
    PATROL_RATE,
    PATROL_ROW,
    PATROL_ROW_ZERO,
    PATROL_SPAN,
    PIXEL,
    PIXEL_SHIFT,
    RUN_SPEED,
    SOLID_MAP,
    SPAWNS,
    SPIKE_MAP,
    TICK_CAP,
    TILE,
    TILE_SHIFT,
    unpack,
    unpack_shifted,
)

LEFT = 1
RIGHT = 2
JUMP = 4

LIVES = 3
STALL_TICKS = 120  # without a new furthest pixel in this life

# Half a body plus a tick's travel stays under a tile, so a move never leaves the 3 x 3 maps.
# A level's limits keep running within 12 px a tick and jumping within 16.
HALF_WIDTH = 10 * PIXEL
HALF_HEIGHT = 14 * PIXEL
FALL_SPEED = 12 * PIXEL

LEFT_COLUMN = 0b001001001  # of a 3 x 3 map
MIDDLE_COLUMN = 0b010010010
RIGHT_COLUMN = 0b100100100
TOP_ROW = 0b000000111
MIDDLE_ROW = 0b000111000
BOTTOM_ROW = 0b111000000

RISE_GRAVITY = 128  # while jump is held
CUT_GRAVITY = 384  # once it is let go
FALL_GRAVITY = 192
COYOTE_TICKS = 5  # a jump still works this long after leaving a ledge
BUFFER_TICKS = 5  # and a press this long before landing is remembered

SPIKE_HALF_WIDTH = 5 * PIXEL  # of the runner: spikes forgive a graze
SPIKE_GAP = 16 * PIXEL  # the harmless top of a spike tile
ENEMY_HALF_WIDTH = 10 * PIXEL
ENEMY_HEIGHT = 22 * PIXEL


class Runners(NamedTuple):
    x: LaneInts  # of the body's centre
    y: LaneInts
    last_x: LaneInts  # before this tick
    last_y: LaneInts
    vx: LaneInts
    vy: LaneInts
    action: LaneInts  # LEFT | RIGHT | JUMP, for the next tick
    held: LaneInts  # JUMP if it was down on the last tick
    footing: LaneInts  # COYOTE_TICKS on the ground, counting down in the air
    pressed: LaneInts  # BUFFER_TICKS when jump is pressed, counting down
    respawning: LaneInts
    contact: LaneInts  # the three words of the runner's cell
    sight: LaneInts
    enemy: LaneInts
    running: LaneInts  # 0 once the run has ended, which freezes the outcome
    ticks: LaneInts
    furthest: LaneInts  # x
    checkpoints: LaneInts
    deaths: LaneInts
    life_px: LaneInts  # the furthest pixel since the last respawn
    stalled: LaneInts  # ticks since life_px rose
    level: LaneInts  # where the level's table begins; the rest is copied from its header
    cells: LaneInts
    n_rows: LaneInts
    run_speed: LaneInts
    jump_speed: LaneInts
    goal_x: LaneInts
    tick_cap: LaneInts


@portable
def columns_under(x: i32, half: i32) -> i32:
    """Return the map of the columns within ``half`` of ``x``, which is measured from the cell."""
    before: i32 = LEFT_COLUMN if x < half else 0
    middle: i32 = MIDDLE_COLUMN if (x > -half) & (x < TILE + half) else 0
    after: i32 = RIGHT_COLUMN if x > TILE - half else 0
    return before | middle | after


@portable
def outer_rows(y: i32) -> i32:
    """Return the map of the rows above and below the cell that a body at ``y`` reaches into."""
    above: i32 = TOP_ROW if y < HALF_HEIGHT else 0
    below: i32 = BOTTOM_ROW if y > TILE - HALF_HEIGHT else 0
    return above | below


@portable
def spike_rows(y: i32) -> i32:
    """Return the map of the rows whose spikes would hurt a body at ``y``."""
    above: i32 = TOP_ROW if y < HALF_HEIGHT else 0
    middle: i32 = MIDDLE_ROW if y > SPIKE_GAP - HALF_HEIGHT else 0
    below: i32 = BOTTOM_ROW if y > TILE + SPIKE_GAP - HALF_HEIGHT else 0
    return above | middle | below


@portable
def patrol_phase(enemy: i32, ticks: i32) -> i32:
    """Return how far an enemy is through its round trip; it walks left while this is negative."""
    turned: i32 = (ticks & 0xFFFF) * unpack(enemy, PATROL_RATE)
    turned += unpack_shifted(enemy, PATROL_PHASE, 8)
    return (turned & 0xFFFF) - 0x8000


@portable
def enemy_x(enemy: i32, ticks: i32) -> i32:
    """Return an enemy's centre, from the left of the cell. It depends on the tick alone."""
    left_end: i32 = unpack_shifted(enemy, PATROL_COLUMN, TILE_SHIFT)
    left_end += (TILE >> 1) - PATROL_COLUMN_ZERO * TILE
    return left_end + ((abs(patrol_phase(enemy, ticks)) * unpack(enemy, PATROL_SPAN)) >> 2)


@portable
def enemy_feet(enemy: i32) -> i32:
    """Return the height of the ground under an enemy, from the top of the cell."""
    return unpack_shifted(enemy, PATROL_ROW, TILE_SHIFT) + (1 - PATROL_ROW_ZERO) * TILE


@portable
def run(state: Runners, lane: i32) -> i32:
    """Return the horizontal speed after this tick's acceleration or friction."""
    action: i32 = state.action[lane]
    top_speed: i32 = state.run_speed[lane]
    wanted: i32 = (top_speed if (action & RIGHT) != 0 else 0) - (
        top_speed if (action & LEFT) != 0 else 0
    )
    grip: i32 = top_speed >> 3 if state.footing[lane] == COYOTE_TICKS else top_speed >> 4
    vx: i32 = state.vx[lane]
    return vx + max(-grip, min(grip, wanted - vx))


@portable
def jump(state: Runners, lane: i32) -> i32:
    """Return the vertical speed after this tick's jump or gravity, and count down the graces."""
    held: i32 = state.action[lane] & JUMP
    remembered: i32 = max(state.pressed[lane] - 1, 0)
    pressed: i32 = BUFFER_TICKS if held > state.held[lane] else remembered
    footing: i32 = state.footing[lane]
    jumps: bool = (pressed > 0) & (footing > 0)
    vy: i32 = state.vy[lane]
    rising: i32 = RISE_GRAVITY if held != 0 else CUT_GRAVITY
    fallen: i32 = min(vy + (rising if vy < 0 else FALL_GRAVITY), FALL_SPEED)
    launched: i32 = -state.jump_speed[lane]
    state.held[lane] = held
    state.pressed[lane] = 0 if jumps else pressed
    state.footing[lane] = 0 if jumps else max(footing - 1, 0)
    return launched if jumps else fallen


@portable
def steer(state: Runners, lane: i32) -> None:
    """Change the speeds as the action asks."""
    state.vx[lane] = run(state, lane)
    vy: i32 = jump(state, lane)
    state.vy[lane] = vy


@portable
def travel(state: Runners, lane: i32) -> None:
    """Move along x and then along y, as far as the tiles allow.

    A body is never inside a solid tile, so only the tiles around its cell can stop it.
    """
    contact: i32 = state.contact[lane]
    solid: i32 = unpack(contact, SOLID_MAP)
    old_x: i32 = state.x[lane] & (TILE - 1)
    old_y: i32 = state.y[lane] & (TILE - 1)
    old_rows: i32 = outer_rows(old_y) | MIDDLE_ROW
    leftmost: i32 = HALF_WIDTH if (solid & old_rows & LEFT_COLUMN) != 0 else -TILE
    rightmost: i32 = TILE - HALF_WIDTH if (solid & old_rows & RIGHT_COLUMN) != 0 else 2 * TILE
    # Only rows that the body enters can stop it, which is what makes a platform one-way.
    barriers: i32 = (solid & TOP_ROW | unpack(contact, FLOOR_MAP) & BOTTOM_ROW) & ~old_rows

    vx: i32 = state.vx[lane]
    vy: i32 = state.vy[lane]
    x: i32 = max(min(old_x + vx, rightmost), leftmost)
    y: i32 = old_y + vy
    stopped: bool = (barriers & outer_rows(y) & columns_under(x, HALF_WIDTH)) != 0
    footing: i32 = state.footing[lane]
    state.footing[lane] = COYOTE_TICKS if stopped & (vy > 0) else footing
    state.vx[lane] = vx if x == old_x + vx else 0
    state.vy[lane] = 0 if stopped else vy
    y = max(min(y, TILE - HALF_HEIGHT), HALF_HEIGHT) if stopped else y
    state.last_x[lane] = state.x[lane]
    state.last_y[lane] = state.y[lane]
    state.x[lane] = (state.x[lane] & -TILE) + x
    state.y[lane] = (state.y[lane] & -TILE) + y


@portable
def meet_hazards(state: Runners, lane: i32) -> bool:
    """Die on spikes or in a pit, and say whether it did."""
    x: i32 = state.x[lane] - (state.last_x[lane] & -TILE)  # from the cell that it last looked at
    y: i32 = state.y[lane] - (state.last_y[lane] & -TILE)
    grazed: i32 = columns_under(x, SPIKE_HALF_WIDTH) & spike_rows(y)
    spiked: bool = (unpack(state.contact[lane], SPIKE_MAP) & grazed) != 0
    fell: bool = (state.y[lane] + (TILE >> 1)) >> TILE_SHIFT >= state.n_rows[lane]
    state.respawning[lane] = 1 if spiked | fell else 0
    return spiked | fell


@portable
def meet_enemy(state: Runners, lane: i32) -> bool:
    """Bounce off an enemy's head or die of its touch, and say whether it did either."""
    enemy: i32 = state.enemy[lane]  # if there is none, this one is far away
    y: i32 = state.y[lane]
    last_y: i32 = state.last_y[lane]
    centre: i32 = (state.last_x[lane] & -TILE) + enemy_x(enemy, state.ticks[lane] + 1)
    waist: i32 = (last_y & -TILE) + enemy_feet(enemy) - (ENEMY_HEIGHT >> 1)
    gap_x: i32 = abs(state.x[lane] - centre) - (HALF_WIDTH + ENEMY_HALF_WIDTH)
    gap_y: i32 = abs(y - waist) - (HALF_HEIGHT + (ENEMY_HEIGHT >> 1))
    touches: bool = (gap_x & gap_y) < 0  # both are
    bounces: bool = touches & (last_y + HALF_HEIGHT + (ENEMY_HEIGHT >> 1) <= waist)
    bounce: i32 = (state.jump_speed[lane] >> 2) - state.jump_speed[lane]
    vy: i32 = state.vy[lane]
    state.y[lane] = last_y if bounces else y
    state.vy[lane] = bounce if bounces else vy
    state.respawning[lane] |= 1 if touches ^ bounces else 0
    return touches


@portable
def record(state: Runners, lane: i32) -> None:
    """Add this tick to the outcome. The run ends on a clear, a last death, a stall or the cap."""
    running: i32 = state.running[lane]
    alive: i32 = state.respawning[lane] - 1  # as a mask
    goal_x: i32 = state.goal_x[lane]
    x: i32 = min(state.x[lane], goal_x)
    died: i32 = running & ~alive if x < goal_x else 0
    ticks: i32 = state.ticks[lane] + running
    deaths: i32 = state.deaths[lane] + died
    px: i32 = x >> PIXEL_SHIFT
    life_px: i32 = state.life_px[lane]
    waited: i32 = (state.stalled[lane] + running) & alive
    stalled: i32 = 0 if px > life_px else waited
    # Each difference is negative for as long as the run may go on, and so is their `&`.
    goes_on: i32 = (x - goal_x) & (deaths - LIVES) & (stalled - STALL_TICKS)
    goes_on &= ticks - state.tick_cap[lane]
    checkpoints: i32 = unpack(state.sight[lane], CHECKPOINTS) & -running
    state.checkpoints[lane] = max(state.checkpoints[lane], checkpoints)
    state.ticks[lane] = ticks
    state.deaths[lane] = deaths
    state.furthest[lane] = max(state.furthest[lane], x & -running)
    state.life_px[lane] = max(life_px, px) & alive
    state.stalled[lane] = stalled
    state.running[lane] = running & (goes_on >> 31)


@portable
def move(state: Runners, lane: i32) -> None:
    """Advance one runner by a tick."""
    steer(state, lane)
    travel(state, lane)
    meet_hazards(state, lane)
    meet_enemy(state, lane)
    record(state, lane)


@portable
def respawn(state: Runners, lane: i32, table: Ints) -> None:
    """Bring a runner that has just died back to its checkpoint."""
    if state.respawning[lane] != 0:
        spawn: i32 = state.level[lane] + SPAWNS + 2 * state.checkpoints[lane]
        state.x[lane] = table[spawn]
        state.y[lane] = table[spawn + 1]
        state.vx[lane] = 0
        state.vy[lane] = 0
        state.held[lane] = 0
        state.pressed[lane] = 0
        state.footing[lane] = COYOTE_TICKS


@portable
def locate(state: Runners, lane: i32) -> i32:
    """Return where the words of the runner's cell are in the table."""
    row: i32 = max(state.y[lane] >> TILE_SHIFT, 0)  # the sky goes on above the table's top row
    cell: i32 = (state.x[lane] >> TILE_SHIFT) * state.n_rows[lane] + row
    word: i32 = state.cells[lane] + CELL_WORDS * cell
    return word


@portable
def fetch(state: Runners, lane: i32, table: Ints, word: i32) -> None:
    state.contact[lane] = table[word]
    state.sight[lane] = table[word + 1]
    state.enemy[lane] = table[word + 2]


@portable
def look(state: Runners, lane: i32, table: Ints) -> None:
    """Finish a tick."""
    respawn(state, lane, table)
    fetch(state, lane, table, locate(state, lane))


@portable
def reset(state: Runners, lane: i32, table: Ints, level: i32) -> None:
    """Start a run on the level whose table begins at ``table[level]``."""
    state.level[lane] = level
    state.cells[lane] = level + table[level + CELLS]
    state.n_rows[lane] = table[level + N_ROWS]
    state.run_speed[lane] = table[level + RUN_SPEED]
    state.jump_speed[lane] = table[level + JUMP_SPEED]
    state.goal_x[lane] = table[level + GOAL_X]
    state.tick_cap[lane] = table[level + TICK_CAP]
    state.action[lane] = 0
    state.running[lane] = 1
    state.ticks[lane] = 0
    state.checkpoints[lane] = 0
    state.deaths[lane] = 0
    state.stalled[lane] = 0
    state.respawning[lane] = 1
    look(state, lane, table)
    state.furthest[lane] = state.x[lane]
    state.life_px[lane] = state.x[lane] >> PIXEL_SHIFT


@portable
def max_px(state: Runners, lane: i32, table: Ints) -> i32:
    """Return the furthest pixel reached, counted from the start."""
    start_x: i32 = table[state.level[lane] + SPAWNS]
    return i32(state.furthest[lane] - start_x) >> PIXEL_SHIFT


@portable
def cleared(state: Runners, lane: i32) -> i32:
    return 1 if state.furthest[lane] == state.goal_x[lane] else 0
