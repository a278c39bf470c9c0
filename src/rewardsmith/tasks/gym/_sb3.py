"""Stable-Baselines3 as the learner. It is imported only when a training starts."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from rewardsmith import _checks, _extras
from rewardsmith.tasks import SettingSpec, Trial

from ._saving import keep, save_model
from ._shaped import Shaping
from ._terms import Env

MAX_ENVS = 4096
MAX_STEPS = 10**12
SETTINGS = ("learning_rate", "gamma", "gae_lambda", "clip_range", "ent_coef")


class GymSB3:
    """Stable-Baselines3 for a ``GymTask``. A training is one ``learn()``, and returns the model.

    A generation's score is the mean over the training episodes that ended in it.

    Args:
        model: Makes the model from a ``VecEnv``, which it may wrap, and a seed. For example
            ``lambda env, seed: PPO("MlpPolicy", env, seed=seed)``.
        steps: In a generation, over all environments; at least one rollout.
        n_envs: Environments in the ``VecEnv``.
        subprocesses: Give each environment a process of its own.
        memory: What a change of rewards does to a replay buffer and to ``VecNormalize``'s
            statistics. ``"rescore"`` computes them again from the stored terms, ``"clear"``
            empties them each period, in the baseline too, and ``"keep"`` lets them go stale.
    """

    def __init__(
        self,
        model: Callable[[Any, int], Any],
        *,
        steps: int,
        n_envs: int = 1,
        subprocesses: bool = False,
        memory: Literal["rescore", "clear", "keep"] = "rescore",
    ) -> None:
        _extras.require("stable_baselines3", "sb3")
        if isinstance(model, type) or not callable(model):
            raise ValueError(
                "model must be a function such as "
                f'lambda env, seed: PPO("MlpPolicy", env, seed=seed), not {model!r}'
            )
        self.model = model
        self.n_envs = _checks.whole("n_envs", n_envs, 1, MAX_ENVS)
        self.steps = _checks.whole("steps", steps, self.n_envs, MAX_STEPS)
        self.subprocesses = bool(subprocesses)
        self.memory = _checks.choice("memory", memory, ("rescore", "clear", "keep"))

    def options(self) -> dict[str, Any]:
        memory = "clear each period" if self.memory == "clear" else self.memory
        return {"name": "sb3", "steps": self.steps, "n_envs": self.n_envs, "memory": memory}

    def check(self, env: Env) -> dict[str, SettingSpec]:
        """Leave the spaces to the user's model, which may wrap them first."""
        return dict.fromkeys(SETTINGS, SettingSpec(None))

    def train(self, shaping: Shaping, period: int, trial: Trial) -> Any:
        from ._callback import ScheduleCallback
        from ._vector import in_subprocesses, in_this_process

        vectorised = in_subprocesses if self.subprocesses else in_this_process
        with vectorised(shaping, self.n_envs, trial.seed) as envs:
            envs.seed(trial.seed)
            envs.env_method("set_rewards", trial.rewards)
            model = self.model(envs, trial.seed)
            _check_model(model, envs)
            if model.seed not in (None, trial.seed):  # as load() leaves it
                model.set_random_seed(trial.seed)
            callback = ScheduleCallback(trial, shaping, envs, self.steps, self.memory, period)
            model = model.learn(trial.generations * self.steps, callback=callback)
            if self.subprocesses and shaping.bonus and shaping.bonus.sample:
                for bonus in envs.env_method("sampled_bonus"):
                    shaping.bonus.sample.merge(bonus.sample)
            keep(trial, partial(save_model, model, shaping))
            return model


def _check_model(model: Any, envs: Any) -> None:
    from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
    from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

    if not hasattr(model, "learn") or getattr(model.get_env(), "unwrapped", None) is not envs:
        raise ValueError(
            f"model must return a model made on the VecEnv that it is given, not {model!r}"
        )
    if not isinstance(model, OnPolicyAlgorithm | OffPolicyAlgorithm):
        raise ValueError(
            f"{type(model).__name__} does not show its steps to a callback, as the on-policy and "
            "off-policy algorithms do. Train it in a Task of your own, on GymTask.make_env()"
        )
