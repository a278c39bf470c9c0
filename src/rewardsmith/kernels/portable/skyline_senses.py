"""What a Skyline Run runner senses, and how a network's outputs press the buttons."""

from .scalars import Floats, f32, i32, mul, portable
from .skyline_rules import COYOTE_TICKS, JUMP, LEFT, RIGHT, Runners, enemy_x, patrol_phase
from .skyline_table import (
    DANGER_BELOW,
    FAR_SIDE,
    FLOOR,
    LEDGE,
    PIT,
    PIXEL,
    ROOF,
    SPIKES,
    TILE,
    WALL,
    WALL_HEIGHT,
    unpack,
)

N_SENSES = 16
N_BUTTONS = 3
SIGHT = 4 * TILE


@portable
def nearness(distance: i32, reach: i32) -> f32:
    """Return 1 for a thing that is right here, falling evenly to 0 at ``reach``."""
    return mul(f32(max(reach - distance, 0)), f32(1.0) / f32(reach))


@portable
def sense(state: Runners, lane: i32, width: i32, senses: Floats) -> None:
    """Write sense i to ``senses[i * width + lane]``. None of them gives away the position."""
    contact: i32 = state.contact[lane]
    sight: i32 = state.sight[lane]
    enemy: i32 = state.enemy[lane]
    x: i32 = state.x[lane] & (TILE - 1)
    y: i32 = state.y[lane] & (TILE - 1)
    offset: i32 = enemy_x(enemy, state.ticks[lane]) - x
    ahead: i32 = offset if (enemy != 0) & (offset >= 0) else SIGHT
    behind: i32 = -offset if (enemy != 0) & (offset < 0) else SIGHT
    heading: i32 = -1 if patrol_phase(enemy, state.ticks[lane]) < 0 else 1

    senses[lane] = mul(f32(state.vx[lane]), f32(1.0) / f32(4 * PIXEL))
    senses[width + lane] = mul(f32(-state.vy[lane]), f32(1.0) / f32(8 * PIXEL))
    senses[2 * width + lane] = f32(1 if state.footing[lane] == COYOTE_TICKS else 0)
    senses[3 * width + lane] = f32(1 if state.held[lane] != 0 else 0)
    senses[4 * width + lane] = nearness(unpack(sight, WALL) * TILE - x, SIGHT)
    senses[5 * width + lane] = mul(f32(unpack(sight, WALL_HEIGHT)), f32(0.25))
    senses[6 * width + lane] = nearness(unpack(sight, PIT) * TILE - x, SIGHT)
    senses[7 * width + lane] = nearness(unpack(sight, SPIKES) * TILE - x, SIGHT)
    senses[8 * width + lane] = nearness(unpack(sight, FAR_SIDE) * TILE - x, 2 * SIGHT)
    senses[9 * width + lane] = f32(unpack(contact, DANGER_BELOW))
    senses[10 * width + lane] = nearness(unpack(sight, FLOOR) * TILE - y, SIGHT)
    senses[11 * width + lane] = nearness(unpack(sight, LEDGE) * TILE - x, SIGHT)
    senses[12 * width + lane] = nearness((unpack(contact, ROOF) - 1) * TILE + y, SIGHT)
    senses[13 * width + lane] = nearness(ahead, SIGHT)
    senses[14 * width + lane] = nearness(behind, SIGHT)
    senses[15 * width + lane] = f32(heading if min(ahead, behind) < SIGHT else 0)


@portable
def press(state: Runners, lane: i32, width: i32, outputs: Floats) -> None:
    """Hold left, right and jump, in that order, where the output is above one half."""
    left: i32 = LEFT if outputs[lane] > f32(0.5) else 0
    right: i32 = RIGHT if outputs[width + lane] > f32(0.5) else 0
    up: i32 = JUMP if outputs[2 * width + lane] > f32(0.5) else 0
    state.action[lane] = left | right | up
