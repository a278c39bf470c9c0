"""The forms in which users give a tabular world."""

from typing import TYPE_CHECKING, Any

from ._grid import GridWorld
from ._gymnasium import read_environment
from ._world import TabularWorld

if TYPE_CHECKING:
    import gymnasium

type WorldLike = GridWorld | TabularWorld | gymnasium.Env[Any, Any]


def as_table(world: WorldLike) -> TabularWorld:
    """Return the transitions of a grid, or of a Gymnasium environment that has a table ``P``."""
    if isinstance(world, TabularWorld):
        return world
    if isinstance(world, GridWorld):
        return world.table
    if hasattr(world, "unwrapped"):
        return read_environment(world)
    raise ValueError(
        f"world must be a GridWorld, a TabularWorld or a Gymnasium environment, not {world!r}"
    )
