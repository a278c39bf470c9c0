"""The layout of a Skyline Run level as the rules read it: one array of 32-bit integers.

A header comes first, then a place to stand for the start and each checkpoint, then a few words for
each cell, column by column. The words hold all that a runner whose centre is in that cell can touch
or see, so a tick needs one look-up. Offsets count from the header: tables can be laid end to end.
"""

from .scalars import i32, portable

PIXEL_SHIFT = 8  # positions and speeds are in 256ths of a pixel; y grows downwards
PIXEL = 1 << PIXEL_SHIFT
TILE_SHIFT = 13
TILE = 1 << TILE_SHIFT

# The header.
N_ROWS = 0
CELLS = 1
RUN_SPEED = 2
JUMP_SPEED = 3
GOAL_X = 4
TICK_CAP = 5
SPAWNS = 6  # x and y of the start, then of each checkpoint

CELL_WORDS = 4  # the last is padding, so that one vector load takes a cell

# A field is written as 32 * its first bit + its number of bits.
# The contact word. A 3 x 3 map has bit 3 * row + column, with the runner's cell in the middle.
SOLID_MAP = 32 * 0 + 9
FLOOR_MAP = 32 * 9 + 9  # solid tiles and one-way platforms
SPIKE_MAP = 32 * 18 + 9
ROOF = 32 * 27 + 3  # rows up to a solid tile
DANGER_BELOW = 32 * 30 + 1  # a straight drop ends in a pit or on spikes

# The sight word. Distances are in tiles, and a field of all ones means "not in sight".
WALL = 32 * 0 + 3
WALL_HEIGHT = 32 * 3 + 3
PIT = 32 * 6 + 3
SPIKES = 32 * 9 + 3
FAR_SIDE = 32 * 12 + 4  # the first safe column past the nearest pit or spikes
FLOOR = 32 * 16 + 3
LEDGE = 32 * 19 + 3
CHECKPOINTS = 32 * 22 + 9  # how many lie in or before this column

# The enemy word describes the one patrol that matters here, and is 0 if there is none.
PATROL_COLUMN = 32 * 0 + 5  # its left end, relative to the cell, plus PATROL_COLUMN_ZERO
PATROL_ROW = 32 * 5 + 3  # likewise
PATROL_SPAN = 32 * 8 + 3  # tiles from end to end
PATROL_RATE = 32 * 11 + 11  # 65,536ths of a round trip per tick
PATROL_PHASE = 32 * 22 + 8  # 256ths of a round trip at tick 0
PATROL_PRESENT = 32 * 30 + 1
PATROL_COLUMN_ZERO = 16
PATROL_ROW_ZERO = 1


@portable
def unpack(word: i32, field: i32) -> i32:
    return (word >> (field >> 5)) & ((1 << (field & 31)) - 1)


@portable
def unpack_shifted(word: i32, field: i32, shift: i32) -> i32:
    """Return ``unpack(word, field) << shift``, with one shift in place of two."""
    first: i32 = field >> 5
    bits: i32 = word & (((1 << (field & 31)) - 1) << first)
    return bits >> max(first - shift, 0) << max(shift - first, 0)
