"""The callback that reports generations and changes rewards inside one ``learn()``."""

import inspect
from typing import Any

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.type_aliases import TrainFrequencyUnit

from rewardsmith.tasks import Trial

from ._episodes import Episode
from ._memories import Memory, memories_of
from ._shaped import EPISODE_KEY, TERMS_KEY, Shaping, mean

LIBRARIES = ("stable_baselines3.", "sb3_contrib.")


class ScheduleCallback(BaseCallback):  # type: ignore[misc]
    """Ends generations between rollouts, so that no update mixes two sets of rewards."""

    def __init__(
        self, trial: Trial, shaping: Shaping, envs: Any, steps: int, memory: str, period: int
    ) -> None:
        super().__init__()
        self._trial = trial
        self._shaping = shaping
        self._envs = envs
        self._steps = steps
        self._memory = memory
        self._period = period  # the task's, which every schedule and the baseline share
        self._memories: list[Memory] = []
        self._episodes: list[Episode] = []
        self._paying = dict(trial.rewards)
        self._last_cleared = -1  # as a count of periods
        self._rollout_began = 0

    def _on_training_start(self) -> None:
        model = self.model
        if isinstance(model, OnPolicyAlgorithm):
            self._check_rollout(model.n_steps * model.n_envs, "n_steps × n_envs is")
        elif model.train_freq.unit is TrainFrequencyUnit.STEP:
            self._check_rollout(model.train_freq.frequency * model.n_envs, "train_freq × n_envs is")
        for name in self._trial.settings:
            if not _takes(model, name):
                raise ValueError(f"the setting {name} does not apply to {type(model).__name__}")
        self._memories = memories_of(model, len(self._shaping.terms), self._memory)

    def _check_rollout(self, length: int, what: str) -> None:
        if length > self._steps:
            raise ValueError(
                f"steps is {self._steps:,}, but a generation must hold at least one rollout: "
                f"{what} {length:,}"
            )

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
        self._rollout_began = self.model.num_timesteps
        self._report_until(self._rollout_began // self._steps)
        for name, value in trial.settings.items():
            _set(self.model, name, value)
        if self._memory == "clear":
            self._clear_if_due()
        if trial.rewards == self._paying:
            return
        if self._memory == "rescore":
            old, new = (
                np.array([rewards[name] for name in self._shaping.hand_tuned])
                for rewards in (self._paying, trial.rewards)
            )
            for memory in self._memories:
                memory.rescore(old, new)
        self._paying = dict(trial.rewards)
        self._envs.env_method("set_rewards", self._paying)

    def _on_rollout_end(self) -> None:
        length = self.model.num_timesteps - self._rollout_began
        self._check_rollout(length, "the episodes of train_freq took")

    def _clear_if_due(self) -> None:
        """Clear whether or not the rewards change, or only the candidates would pay for it."""
        trial = self._trial
        if (period := trial.generation // self._period) > self._last_cleared:
            self._last_cleared = period
            for memory in self._memories:
                memory.clear()
        elif self._memories and trial.rewards != self._paying:
            raise ValueError(
                f'memory="clear" empties the memories every {self._period} generations, so the '
                f"rewards cannot change at generation {trial.generation}. Give the task the "
                "schedule's period"
            )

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
                metrics, terms = self._shaping.metrics(episodes), self._shaping.totals(episodes)
                self._trial.report(score, score, success, metrics=metrics, terms=terms)
            else:
                self._trial.report(None)


def _takes(model: Any, name: str) -> bool:
    """Go by what the algorithm can be made with, since TRPO inherits an ``ent_coef`` unused."""
    if name == "ent_coef" and not isinstance(model, OnPolicyAlgorithm):
        return False  # SAC and its kin read theirs only as they are made
    algorithm = next(x for x in type(model).__mro__ if x.__module__.startswith(LIBRARIES))
    return name in inspect.signature(algorithm).parameters


def _set(model: Any, name: str, value: float) -> None:
    """Change a setting wherever the model keeps it."""
    setattr(model, name, (lambda _: value) if name == "clip_range" else value)
    if name == "learning_rate":
        model.lr_schedule = lambda _: value
    buffers = (getattr(model, each, None) for each in ("rollout_buffer", "replay_buffer"))
    for buffer in buffers:
        if hasattr(buffer, name):
            setattr(buffer, name, value)
