"""Random levels and inputs for property tests."""

import random

from hypothesis import strategies as st

import rewardsmith as rs


@st.composite
def levels(draw):
    """Dense jumbles of every tile, at any jump and speed."""
    chance = random.Random(draw(st.integers(0, 2**32)))
    height, width = draw(st.integers(3, 10)), draw(st.integers(8, 30))
    grid = [chance.choices(".#=^E", [30, 4, 3, 1, 2], k=width) for _ in range(height)]
    grid[-1] = chance.choices("#.", [6, 1], k=width)
    for tile, column in zip("SCG", (1, width // 2, width - 1), strict=True):
        grid[chance.randrange(height - 1)][column] = tile
    jump, speed = draw(st.floats(1, 8)), draw(st.floats(1, 12))
    return rs.Level("jumble", tuple(map("".join, grid)), jump, speed)


# Buttons that are held for a while, mostly with right among them.
actions = st.lists(
    st.tuples(st.sampled_from([2, 2, 2, 6, 6, 6, 0, 1, 3, 4, 5, 7]), st.integers(1, 25)),
    min_size=15,
    max_size=30,
).map(lambda holds: [action for action, ticks in holds for _ in range(ticks)])
