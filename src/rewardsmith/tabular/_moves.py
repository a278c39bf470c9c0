"""What all grids share: cells, and the four moves between them."""

type Cell = tuple[int, int]  # row and column, from the top left

MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))
ACTION_NAMES = ("up", "down", "left", "right")
ARROWS = "↑↓←→"
