"""The shaping grid: Sarsa on a slippery grid, with a potential to weight."""

from ._task import ShapingGridTask, shaping_grid

__all__ = ["ShapingGridTask", "shaping_grid"]
