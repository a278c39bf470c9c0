"""What the single and the vector environment share: runners, their spaces, rewards and frames."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rewardsmith import _checks
from rewardsmith._files import PathLike
from rewardsmith.envs.skyline import HAND_TUNED, SKILLS, Game, Level, load_level, make_world
from rewardsmith.kernels import core
from rewardsmith.kernels.portable.skyline_senses import N_BUTTONS, N_SENSES

from .._replay import TICKS_PER_SECOND

if TYPE_CHECKING:
    from rewardsmith.envs.skyline.drawing import Painter

type OneLevel = PathLike | Level

TERMS = ("distance", *HAND_TUNED)
RENDER_MODES = ["rgb_array"]
MAX_RUNNERS = 1_000_000
MAX_SENSE = 3.0  # the top speed of the fastest level's runner


def observation_space() -> spaces.Space[Any]:
    return spaces.Box(-MAX_SENSE, MAX_SENSE, (N_SENSES,), np.float32)


def action_space() -> spaces.Space[Any]:
    return spaces.Discrete(2**N_BUTTONS)


class Runners:
    """Runners on one level. Every array that it returns is new, so a caller may keep it."""

    def __init__(
        self,
        count: int,
        level: OneLevel,
        skill: str,
        rewards: Mapping[str, float] | None,
        render_mode: str | None,
    ) -> None:
        if render_mode is not None:
            _checks.choice("render mode", render_mode, RENDER_MODES)
        self.count = _checks.whole("num_envs", count, 1, MAX_RUNNERS)
        self._level = level if isinstance(level, Level) else load_level(level)
        self.rewards = {"distance": 1.0, **HAND_TUNED}
        world = make_world([self._level], skill)
        self.batch = core.SkylineBatch(world, self.count, list(self.rewards.values()))
        self.steps_per_second = TICKS_PER_SECOND // SKILLS[skill]
        self.set_rewards(rewards or {})

    def set_rewards(self, rewards: Mapping[str, float]) -> None:
        self.rewards = self.rewards | {
            _checks.choice("reward", name, TERMS): _checks.finite(f"the reward {name}", value)
            for name, value in rewards.items()
        }
        self.batch.set_weights(list(self.rewards.values()))

    def observe(self) -> NDArray[np.float32]:
        senses = np.empty((self.count, N_SENSES), np.float32)
        self.batch.observe(senses)
        return senses

    def step(self, actions: Any) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Return rows of the reward and each term, and of terminated, truncated and cleared."""
        given = np.asarray(actions)
        if given.dtype.kind not in "iu" or given.ndim != 1:
            raise ValueError(f"each runner needs one whole number as its action, not {actions!r}")
        paid = np.empty((1 + len(TERMS), self.count))
        flags = np.empty((3, self.count), np.uint8)
        self.batch.step(np.ascontiguousarray(given, np.int64), paid, flags)
        return paid, flags.view(np.bool_)

    def frame(self, runner: int) -> NDArray[np.uint8]:
        painter, game = self._easel
        self.batch.copy_to(runner, game._game)
        return painter.frame(game)

    @cached_property
    def _easel(self) -> tuple[Painter, Game]:
        from rewardsmith.envs.skyline.drawing import Painter

        return Painter(self._level), Game(self._level)
