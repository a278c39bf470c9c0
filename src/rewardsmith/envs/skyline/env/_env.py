"""One runner as a Gymnasium environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from .._replay import TICKS_PER_SECOND
from ._runners import RENDER_MODES, TERMS, OneLevel, Runners, action_space, observation_space


class SkylineEnv(gymnasium.Env[NDArray[np.float32], np.int64], EzPickle):
    """Skyline Run. Nothing in it is random; see docs/reference/skyline-run.md.

    Args:
        level: A built-in level's name, a file or a ``Level``.
        skill: ``"expert"``, ``"skilled"`` or ``"novice"``: a step is 1, 3 or 6 ticks.
        rewards: Replacements for the weights of ``TERMS``.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": TICKS_PER_SECOND}  # noqa: RUF012

    def __init__(
        self,
        level: OneLevel = "district01",
        skill: str = "expert",
        rewards: Mapping[str, float] | None = None,
        render_mode: str | None = None,
    ) -> None:
        EzPickle.__init__(self, level, skill, rewards, render_mode)
        self._runners = Runners(1, level, skill, rewards, render_mode)
        self._running = False
        self.metadata = self.metadata | {"render_fps": self._runners.steps_per_second}
        self.render_mode = render_mode
        self.observation_space = observation_space()
        self.action_space = action_space()

    def set_rewards(self, rewards: Mapping[str, float]) -> None:
        """Change some of the terms' weights, from the next step on."""
        self._runners.set_rewards(rewards)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        super().reset(seed=seed)
        self._runners.batch.reset()
        self._running = True
        return self._runners.observe()[0], {}

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("no run is under way: call reset() first")
        paid, flags = self._runners.step([action])
        reward, *terms = paid[:, 0].tolist()
        terminated, truncated, cleared = flags[:, 0].tolist()
        self._running = not (terminated or truncated)
        info = dict(zip(TERMS, terms, strict=True), is_success=cleared)
        return self._runners.observe()[0], reward, terminated, truncated, info

    def render(self) -> Any:
        return self._runners.frame(0) if self.render_mode else None
