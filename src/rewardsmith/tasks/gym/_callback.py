"""The callback that reports generations and changes rewards inside one ``learn()``."""

from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

from rewardsmith.tasks import Trial

from ._memories import Memory, memories_of
from ._shaped import EPISODE_KEY, TERMS_KEY, Episode, Shaping, mean


class ScheduleCallback(BaseCallback):  # type: ignore[misc]
    """Ends generations between rollouts, so that no update mixes two sets of rewards."""

    def __init__(self, trial: Trial, shaping: Shaping, envs: Any, steps: int, memory: str) -> None:
        super().__init__()
        self._trial = trial
        self._shaping = shaping
        self._envs = envs
        self._steps = steps
        self._memory = memory
        self._memories: list[Memory] = []
        self._episodes: list[Episode] = []
        self._paying = dict(trial.rewards)

    def _on_training_start(self) -> None:
        model = self.model
        if isinstance(model, OnPolicyAlgorithm) and model.n_steps * model.n_envs > self._steps:
            raise ValueError(
                f"steps is {self._steps:,}, but a generation must hold at least one rollout: "
                f"n_steps × n_envs = {model.n_steps * model.n_envs:,}"
            )
        self._memories = memories_of(model, len(self._shaping.terms), self._memory)

    def _on_step(self) -> bool:
        infos = self.locals["infos"]
        self._trial.ticks += len(infos)
        self._episodes += [info[EPISODE_KEY] for info in infos if EPISODE_KEY in info]
        if self._memories and self._memory == "rescore":
            terms = np.array([info[TERMS_KEY] for info in infos])
            for memory in self._memories:
                memory.add(terms, self.locals["dones"])
        return True

    def _on_rollout_start(self) -> None:
        trial = self._trial
        self._report_until(self.model.num_timesteps // self._steps)
        for name, value in trial.settings.items():
            _set(self.model, name, value)
        if trial.rewards == self._paying:
            return
        old, new = (
            np.array([rewards[name] for name in self._shaping.hand_tuned])
            for rewards in (self._paying, trial.rewards)
        )
        for memory in self._memories:
            if self._memory == "rescore":
                memory.rescore(old, new)
            else:
                memory.clear()
        self._paying = dict(trial.rewards)
        self._envs.env_method("set_rewards", self._paying)

    def _on_training_end(self) -> None:
        self._report_until(self._trial.generations)
        if all(score is None for score in self._trial.scores):
            raise ValueError(
                f"no episode ended in {self._trial.ticks:,} steps, so there is no score: "
                "raise steps, or lower max_steps"
            )

    def _report_until(self, generation: int) -> None:
        while self._trial.generation < generation:
            episodes, self._episodes = self._episodes, []
            if episodes:
                score = mean([each.score for each in episodes])
                success = self._shaping.success_share(episodes)
                self._trial.report(score, score, success, metrics=self._shaping.metrics(episodes))
            else:
                self._trial.report(None)


def _set(model: Any, name: str, value: float) -> None:
    """Change a setting wherever the model keeps it."""
    is_known = hasattr(model, name) and (name != "ent_coef" or isinstance(model, OnPolicyAlgorithm))
    if not is_known:
        raise ValueError(f"the setting {name} does not apply to {type(model).__name__}")
    setattr(model, name, (lambda _: value) if name == "clip_range" else value)
    if name == "learning_rate":
        model.lr_schedule = lambda _: value
    buffers = (getattr(model, each, None) for each in ("rollout_buffer", "replay_buffer"))
    for buffer in buffers:
        if hasattr(buffer, name):
            setattr(buffer, name, value)
