"""Many runners as one Gymnasium vector environment, stepped in the kernel."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rewardsmith import _checks

from ._env import SkylineEnv
from ._runners import TERMS, OneLevel, Runners, action_space, observation_space

INFO_KEYS = (*TERMS, "is_success")
MASK_KEYS = tuple(f"_{key}" for key in INFO_KEYS)


class SkylineVectorEnv(VectorEnv[Any, Any, Any]):
    """``num_envs`` of ``SkylineEnv``. A run that has ended starts again on the next step.

    ``max_episode_steps`` truncates a run, as a ``TimeLimit`` does a single environment's.
    """

    metadata = SkylineEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        level: OneLevel = "district01",
        skill: str = "expert",
        rewards: Mapping[str, float] | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        self._limit = None
        if max_episode_steps not in (None, -1):  # both mean no limit to `gymnasium.make`
            self._limit = _checks.whole("max_episode_steps", max_episode_steps, 1, 2**63 - 1)
        self._runners = Runners(num_envs, level, skill, rewards, render_mode)
        self.num_envs = self._runners.count
        self._running = np.ones(self.num_envs, np.bool_)
        self._n_steps = np.zeros(self.num_envs, np.int64)  # counted only under a limit
        self.metadata = self.metadata | {"render_fps": self._runners.steps_per_second}
        self.render_mode = render_mode
        self.single_observation_space = observation_space()
        self.single_action_space = action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def set_rewards(self, rewards: Mapping[str, float]) -> None:
        """Change some of the terms' weights, from the next step on."""
        self._runners.set_rewards(rewards)

    def reset(
        self, *, seed: int | list[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Start every run again, or those marked in ``options["reset_mask"]``."""
        super().reset(seed=seed[0] if isinstance(seed, list) else seed)
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs)), np.bool_)
        self._runners.batch.reset(chosen.astype(np.uint8))
        self._running = self._running | chosen
        self._n_steps[chosen] = 0
        return self._runners.observe(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        paid, flags = self._runners.step(actions)
        (reward, *terms), (terminated, truncated, cleared) = paid, flags
        if self._limit:
            ended = ~self._running  # the kernel restarts only the runs that it ended itself
            self._runners.batch.reset(ended.view(np.uint8))
            paid[:, ended], flags[:, ended] = 0, False
            self._n_steps = np.where(ended, 0, self._n_steps + 1)
            truncated |= self._n_steps >= self._limit
        info = dict(zip(INFO_KEYS, (*terms, cleared), strict=True))
        info |= dict.fromkeys(MASK_KEYS, self._running)  # a runner that only restarted has no info
        self._running = ~(terminated | truncated)
        return self._runners.observe(), reward, terminated, truncated, info

    def render(self) -> Any:
        if not self.render_mode:
            return None
        return tuple(self._runners.frame(runner) for runner in range(self.num_envs))
