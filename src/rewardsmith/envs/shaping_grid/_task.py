"""The task of weighting a potential, in the experiment of Ng, Harada and Russell (1999)."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import ClassVar, NamedTuple

import numpy as np

from rewardsmith.schedules import Reward
from rewardsmith.tabular import (
    GridWorld,
    Learning,
    Panel,
    grid_panel,
    shape_rewards,
)
from rewardsmith.tasks import SettingsLike, Trial, late_mean

from .._layouts import Layout
from .._tabular import GENERATIONS, PERIOD, Doubles, TabularTask, Tallies

EPISODES = 20  # in a generation
SHAPE = 10, 10
SLIP = 0.2
LEARNING = Learning(
    on_policy=True,
    learning_rate=0.02,
    discount_factor=1.0,
    epsilon=0.1,
    max_epsilon=0.1,
    min_epsilon=0.1,
    max_steps=10_000,
)


class _Maze(NamedTuple):
    """The grid, and what is true of each kind of transition in it."""

    grid: GridWorld
    layout: Layout
    rewards: Doubles
    bonuses: Doubles  # at a weight of 1, and undiscounted
    potentials: Doubles  # of the state that it leads to
    ends: Doubles


@cache
def _maze(is_discounted: bool) -> _Maze:
    """Without a discount, potentials count only as differences, and far fewer kinds suffice."""
    grid = GridWorld(SHAPE, step_reward=-1, goal_reward=-1, slip=SLIP)
    table = grid.table
    unpaid, potential = table.with_reward(0), -grid.distances / (1 - SLIP)
    bonuses = shape_rewards(unpaid, potential, 1).reward
    ahead = np.where(table.terminated, 0, potential.ravel()[table.next_state]) * is_discounted
    traits = np.column_stack([table.reward, bonuses, ahead, table.terminated])
    distinct, kinds = np.unique(traits, axis=0, return_inverse=True)
    row, column = np.indices(SHAPE).reshape(2, -1)
    signals = {"row": row, "column": column, "distance": grid.distances.ravel()}
    return _Maze(grid, Layout(table, kinds.ravel(), signals), *distinct.T)


class ShapingGridTask(TabularTask):
    """See ``shaping_grid``."""

    kind = "shaping-grid"
    presets: ClassVar = {"quick": 500, "full": 10_000}
    default_rewards: ClassVar = {"weight": Reward(0, low=0, high=2)}
    score_name = "Mean steps to the goal; lower is better"
    better = "min"
    learning = LEARNING
    episodes = EPISODES
    all_signals: ClassVar = {
        "row": "from 0 to 9",
        "column": "from 0 to 9",
        "distance": "the fewest moves to the goal",
    }

    @property
    def _maze(self) -> _Maze:
        return _maze("discount_factor" in self.rewards)

    def layout(self, number: int) -> Layout:
        return self._maze.layout

    def pay(self, rewards: Doubles, discounts: Doubles | float) -> Doubles:
        maze = self._maze
        return maze.rewards + rewards * (maze.bonuses - (1 - discounts) * maze.potentials)

    def measure(self, tallies: Tallies) -> tuple[Doubles, Doubles, Doubles]:
        arrived = tallies[:, :, self._maze.ends > 0].sum(axis=2) / EPISODES
        return tallies.sum(axis=2) / EPISODES, arrived, 1 - arrived

    def terms(self, tallies: Tallies) -> Doubles:
        total = np.zeros(tallies.shape[:2])
        for kind, bonus in enumerate(self._maze.bonuses):  # in order, unlike a product of matrices
            total += bonus * tallies[:, :, kind]
        return total / EPISODES

    def draw(self, seed: int, q: Doubles) -> list[Panel]:
        return [grid_panel(self._maze.grid, q)]

    def judge(self, trial: Trial) -> float:
        return late_mean(trial.scores)


def shaping_grid(
    *,
    rewards: Mapping[str, float | Reward] | None = None,
    settings: SettingsLike = (),
    signals: Sequence[str] | None = None,
    potential: bool = False,
    gamma: float | None = None,
    generations: int = GENERATIONS,
    period: int = PERIOD,
) -> ShapingGridTask:
    """Return the task of teaching Sarsa to cross a slippery 10 × 10 grid in the fewest steps.

    Args:
        rewards: A replacement for ``weight``, which multiplies the potential
            −(Manhattan distance) / 0.8. It starts at 0, and may move up to 2.
        settings: Which of ``learning_rate``, ``discount_factor`` and ``epsilon`` to search too.
        signals: Which of ``row``, ``column`` and ``distance`` a program may read; all if None.
        potential: Pay a program as a potential, discounted by ``gamma`` or as the learner does.
        generations: The length of a training, in sets of 20 episodes.
        period: Generations from one refresh of the weight to the next.
    """
    task = ShapingGridTask(generations, period, signals, potential, gamma)
    return task.with_rewards(rewards or {}).with_settings(settings)
