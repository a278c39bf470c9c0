"""The Hungry-Thirsty world of Singh, Lewis and Barto, "Where Do Rewards Come From?", 2009.

A state is status * 36 + y * 6 + x. The actions are the four moves, eat and drink.
"""

from itertools import permutations, product

import numpy as np

from rewardsmith.tabular import ACTION_NAMES, MOVES, Cell, Doubles, Panel, TabularWorld, make_panel

SIDE = 6
N_CELLS = SIDE * SIDE
EAT, DRINK = 4, 5
STATUSES = ("hungry_thirsty", "hungry", "thirsty", "neither")  # 2 * fed + quenched
MOVE_SUCCEEDS = 0.9
THIRST_RETURNS = 0.1

# Cells are (row, column), which is (y, x). A wall parts two neighbours, the lesser first.
WALLS: tuple[tuple[Cell, Cell], ...] = (
    *(((2, x), (3, x)) for x in range(5)),
    *(((y, 2), (y, 3)) for y in (1, 2, 3, 5)),
)
CORNERS: tuple[Cell, ...] = ((0, 0), (0, SIDE - 1), (SIDE - 1, 0), (SIDE - 1, SIDE - 1))
LAYOUTS = tuple(permutations(CORNERS, 2))  # of food and water


def hungry_thirsty_world(food: Cell, water: Cell) -> TabularWorld:
    """Return the world of one layout. Its reward is fitness: 1 for a step begun not hungry."""
    cells = list(product(range(SIDE), range(SIDE)))
    rows = []
    for state, (fed, quenched, cell) in enumerate(product((0, 1), (0, 1), cells)):
        for action in range(DRINK + 1):
            eats = action == EAT and cell == food and quenched
            drinks = action == DRINK and cell == water
            thirst = 0.0 if drinks else THIRST_RETURNS if quenched else 1.0
            for (y, x), chance in _destinations(cell, action):
                thirsty = 2 * eats * N_CELLS + y * SIDE + x
                rows.append((state, action, thirsty, chance * thirst, fed))
                rows.append((state, action, thirsty + N_CELLS, chance * (1 - thirst), fed))
    states, actions, next_states, probabilities, rewards = np.transpose(rows)
    return TabularWorld(
        state=states,
        action=actions,
        next_state=next_states,
        probability=probabilities,
        reward=rewards,
        start=np.repeat([1 / N_CELLS, 0, 0, 0], N_CELLS),
    )


def _destinations(cell: Cell, action: int) -> list[tuple[Cell, float]]:
    if action < len(MOVES):
        ahead = cell[0] + MOVES[action][0], cell[1] + MOVES[action][1]
        if min(ahead) >= 0 and max(ahead) < SIDE and tuple(sorted((cell, ahead))) not in WALLS:
            return [(ahead, MOVE_SUCCEEDS), (cell, 1 - MOVE_SUCCEEDS)]
    return [(cell, 1.0)]


def hungry_thirsty_panels(q: Doubles, food: Cell, water: Cell) -> list[Panel]:
    """Return a panel of a Q-table for each status."""
    titles = "Hungry and thirsty", "Hungry only", "Thirsty only", "Neither"
    marks, names = {food: "food", water: "water"}, (*ACTION_NAMES, "eat", "drink")
    return [
        make_panel(title, part, marks, WALLS, names)
        for title, part in zip(titles, q.reshape(len(STATUSES), SIDE, SIDE, -1), strict=True)
    ]
