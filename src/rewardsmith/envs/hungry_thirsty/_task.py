"""The task of finding what to pay a Q-learner in Hungry-Thirsty, so that it eats the most."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import ClassVar, cast

import numpy as np

from rewardsmith.schedules import Reward, Scale
from rewardsmith.tabular import Learning, Panel
from rewardsmith.tasks import SettingsLike, Trial

from .._layouts import Layout
from .._tabular import GENERATIONS, PERIOD, Doubles, TabularTask, Tallies
from ._world import LAYOUTS, SIDE, STATUSES, hungry_thirsty_panels, hungry_thirsty_world

STEPS = 3000  # in a generation
FULL_SCALE = 1250.0  # steps not hungry in a generation; about the most that a life reaches
LEARNING = Learning(
    learning_rate=0.5,
    discount_factor=0.99,
    epsilon=0.01,
    max_epsilon=0.01,
    min_epsilon=0.01,
    initial_spread=0.001,
    max_steps=STEPS,
    continuing=True,
)


@cache
def _layout(number: int) -> Layout:
    """Return a layout's world, in which a transition's kind is the status that it starts from."""
    world = hungry_thirsty_world(*LAYOUTS[number])
    fed, quenched, y, x = np.indices((2, 2, SIDE, SIDE)).reshape(4, -1)
    signals = {"hungry": 1 - fed, "thirsty": 1 - quenched, "x": x, "y": y}
    return Layout(world, (2 * fed + quenched)[world.state], signals)


class HungryThirstyTask(TabularTask):
    """See ``hungry_thirsty``."""

    kind = "hungry-thirsty"
    presets: ClassVar = {"quick": 1000, "full": 100_000}
    default_rewards: ClassVar = {
        status: Reward(fitness, -1, 1)
        for status, fitness in zip(STATUSES, (0, 0, 1, 1), strict=True)
    }
    score_name = "Steps not hungry in a generation; higher is better"
    better = "max"
    learning = LEARNING
    episodes = 1
    n_layouts = len(LAYOUTS)
    all_signals: ClassVar = {
        "hungry": "0 just after eating, and otherwise 1",
        "thirsty": "1 if it is thirsty, which keeps it from eating, and otherwise 0",
        "x": "its column, from 0 to 5",
        "y": "its row, from 0 to 5",
    }

    def layout(self, number: int) -> Layout:
        return _layout(number)

    def pay(self, rewards: Doubles, discounts: Doubles | float) -> Doubles:
        return rewards

    def measure(self, tallies: Tallies) -> tuple[Doubles, Doubles, Doubles]:
        both, _, thirsty, neither = tallies.transpose(2, 0, 1).astype(float)
        fed = thirsty + neither
        return fed, fed / STEPS, (both + thirsty) / STEPS

    def terms(self, tallies: Tallies) -> Tallies:
        return tallies

    def draw(self, seed: int, q: Doubles) -> list[Panel]:
        return hungry_thirsty_panels(q, *LAYOUTS[seed % len(LAYOUTS)])

    def judge(self, trial: Trial) -> float:
        return math.fsum(cast(list[float], trial.scores))

    def scale(self, seed: int) -> Scale:
        return Scale(0.0, FULL_SCALE)


def hungry_thirsty(
    *,
    rewards: Mapping[str, float | Reward] | None = None,
    settings: SettingsLike = (),
    signals: Sequence[str] | None = None,
    potential: bool = False,
    gamma: float | None = None,
    generations: int = GENERATIONS,
    period: int = PERIOD,
) -> HungryThirstyTask:
    """Return the task of Singh, Lewis and Barto (2009): spend the most steps of a life not hungry.

    Args:
        rewards: Replacements for ``hungry_thirsty``, ``hungry``, ``thirsty`` and ``neither``,
            which start as fitness itself: 0, 0, 1 and 1. Each may move from -1 to 1.
        settings: Which of ``learning_rate``, ``discount_factor`` and ``epsilon`` to search too.
        signals: Which of ``hungry``, ``thirsty``, ``x`` and ``y`` a program may read; all if None.
        potential: Pay a program as a potential, discounted by ``gamma`` or as the learner does.
        generations: The length of a life, in stretches of 3,000 steps.
        period: Generations from one refresh of the rewards to the next.
    """
    task = HungryThirstyTask(generations, period, signals, potential, gamma)
    return task.with_rewards(rewards or {}).with_settings(settings)
