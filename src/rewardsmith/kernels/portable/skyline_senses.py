"""What a Skyline Run runner senses, and how a network's outputs press the buttons."""

from .scalars import Floats, bits_of, f32, from_bits, i32, mul, portable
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
    TILE_SHIFT,
    WALL,
    WALL_HEIGHT,
    unpack,
    unpack_shifted,
)

N_SENSES = 16
N_TERRAIN_SENSES = 13
N_BUTTONS = 3
SIGHT = 4 * TILE


@portable
def nearness(there: i32, here: i32, reach: i32) -> f32:
    """Return 1 for a thing that is right here, falling evenly to 0 at ``reach``, a power of two.

    From ``origin`` up, floats are 1 / ``reach`` apart, so adding to its bits converts and divides.
    """
    origin: f32 = f32(0x800000) / f32(reach)
    return from_bits(max(bits_of(origin) + reach + here - there, bits_of(origin))) - origin


@portable
def in_sight(word: i32, field: i32, here: i32, reach: i32) -> f32:
    """Return the nearness of what a field says is so many tiles from the cell's edge."""
    return nearness(unpack_shifted(word, field, TILE_SHIFT), here, reach)


@portable
def sense_terrain(state: Runners, lane: i32, width: i32, senses: Floats) -> None:
    contact: i32 = state.contact[lane]
    sight: i32 = state.sight[lane]
    x: i32 = state.x[lane] & (TILE - 1)
    y: i32 = state.y[lane] & (TILE - 1)

    senses[lane] = mul(f32(state.vx[lane]), f32(1.0) / f32(4 * PIXEL))
    senses[width + lane] = mul(f32(-state.vy[lane]), f32(1.0) / f32(8 * PIXEL))
    senses[2 * width + lane] = f32(1.0) if state.footing[lane] == COYOTE_TICKS else f32(0.0)
    senses[3 * width + lane] = f32(1.0) if state.held[lane] != 0 else f32(0.0)
    senses[4 * width + lane] = in_sight(sight, WALL, x, SIGHT)
    senses[5 * width + lane] = mul(f32(unpack(sight, WALL_HEIGHT)), f32(0.25))
    senses[6 * width + lane] = in_sight(sight, PIT, x, SIGHT)
    senses[7 * width + lane] = in_sight(sight, SPIKES, x, SIGHT)
    senses[8 * width + lane] = in_sight(sight, FAR_SIDE, x, 2 * SIGHT)
    senses[9 * width + lane] = f32(unpack(contact, DANGER_BELOW))
    senses[10 * width + lane] = in_sight(sight, FLOOR, y, SIGHT)
    senses[11 * width + lane] = in_sight(sight, LEDGE, x, SIGHT)
    senses[12 * width + lane] = in_sight(contact, ROOF, TILE - y, SIGHT)


@portable
def sense_enemy(state: Runners, lane: i32, width: i32, senses: Floats) -> None:
    """Write the last senses, which are 0 if there is no enemy."""
    enemy: i32 = state.enemy[lane]
    offset: i32 = enemy_x(enemy, state.ticks[lane]) - (state.x[lane] & (TILE - 1))
    closeness: f32 = nearness(abs(offset), 0, SIGHT)
    heading: f32 = f32(-1.0) if patrol_phase(enemy, state.ticks[lane]) < 0 else f32(1.0)
    senses[13 * width + lane] = f32(0.0) if offset < 0 else closeness
    senses[14 * width + lane] = closeness if offset < 0 else f32(0.0)
    senses[15 * width + lane] = heading if abs(offset) < SIGHT else f32(0.0)


@portable
def sense(state: Runners, lane: i32, width: i32, senses: Floats) -> None:
    """Write sense i to ``senses[i * width + lane]``. None of them gives away the position."""
    sense_terrain(state, lane, width, senses)
    sense_enemy(state, lane, width, senses)


@portable
def press(state: Runners, lane: i32, width: i32, outputs: Floats) -> None:
    """Hold left, right and jump, in that order, where the output is above one half."""
    left: i32 = LEFT if outputs[lane] > f32(0.5) else 0
    right: i32 = RIGHT if outputs[width + lane] > f32(0.5) else 0
    up: i32 = JUMP if outputs[2 * width + lane] > f32(0.5) else 0
    state.action[lane] = left | right | up
