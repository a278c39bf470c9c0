"""A task made from a Gymnasium environment."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal, cast

import gymnasium
import numpy as np

from rewardsmith import _checks
from rewardsmith.schedules import Reward
from rewardsmith.tasks import Bonus, Learners, SettingsLike, Task, Trial

from .._stepping import PythonLearners
from ._episodes import SCORE_OVER
from ._neat import GymNeat, GymPopulation
from ._probe import PROBE_SEED, Probe, check_setter, check_terms, made_by
from ._saving import keep, save_genome
from ._sb3 import GymSB3
from ._shaped import RENDER_MODE, Setter, ShapedEnv, Shaping
from ._terms import Env, Term, reader
from ._vector_form import vector_form

GYMNASIUM_VERSION = 2  # raised by any change to the bytes that our learner gives in an environment
MAX_STEPS = 10_000_000


class GymTask(Task):
    """Learning in a Gymnasium environment, whose rewards are terms or its own coefficients.

    A *term* is a key of ``info`` (nested keys joined by dots), an index into a vector reward, or
    a function of a ``Step``. Making the task plays some random steps, to check all of them.

    Args:
        env: An id for ``gymnasium.make``, or a function that makes the environment.
        rewards: The hand-tuned values by name.
        settings: The learner's own settings to search beside them.
        score: The term that is the true objective.
        score_over: How an episode's steps make its score.
        signals: What a reward program may read, each with a description.
        potential: Pay ``gamma`` × a program's value after a step, less its value before. Its value
            is 0 once the episode has terminated. Give the learner's own discount as ``gamma``.
        terms: The term that each reward weighs or each signal is; by default, the key of ``info``
            with its name.
        set_rewards: In place of terms, a function of the environment and the rewards that sets
            the environment's own coefficients.
        success: A term that is true on the last step of an episode that succeeded.
        vectorized: The functions for the terms and the score read an array of steps as well as one
            step, as ``abs(step.observation[..., 2])`` does. That is faster in a vector form.
        learner: A ``GymNeat``, which is the default, or a ``GymSB3``.
        replace: Accept hand-tuned rewards that are not what the environment pays.
        max_steps: Truncates an episode that the environment has not ended.
        probe_steps: The number of random steps.
        options: Those of ``Task``, such as ``generations``, ``period`` and ``direction``.

    Raises:
        ValueError: A term cannot be read, or the hand-tuned rewards are not the environment's.
    """

    versions: ClassVar = Task.versions | {"gymnasium": GYMNASIUM_VERSION}
    pays_potentials = True

    def __init__(
        self,
        env: str | Callable[[], Env],
        *,
        rewards: Mapping[str, float | Reward],
        settings: SettingsLike = (),
        signals: Mapping[str, str] | None = None,
        potential: bool = False,
        gamma: float | None = None,
        score: Term,
        score_over: Literal["sum", "mean", "max", "min", "last"] = "sum",
        terms: Mapping[str, Term] | None = None,
        set_rewards: Setter | None = None,
        success: Term | None = None,
        vectorized: bool = False,
        learner: GymNeat | GymSB3 | None = None,
        replace: bool = False,
        max_steps: int = 100_000,
        probe_steps: int = 200,
        **options: Any,
    ) -> None:
        super().__init__(self.train_in_env, rewards=rewards, **options)
        self.learner = GymNeat() if learner is None else learner
        if not isinstance(self.learner, GymNeat | GymSB3):
            raise ValueError(f"learner must be a GymNeat or a GymSB3, not {learner!r}")
        self.checks_score &= set_rewards is not None  # else the environment never sees them
        self.take_signals(signals, potential, gamma)
        named, sensed = self._named_terms(terms, set_rewards)
        probe = Probe(_checks.whole("probe_steps", probe_steps, 1, MAX_STEPS))
        make = _maker(env)
        with closing(made_by(make)) as probed:
            offers = self.learner.check(probed)
            self.env_name = probed.spec.id if probed.spec else type(probed.unwrapped).__name__
            wanted = *named.values(), *sensed.values(), score, success
            keys = [each for each in wanted if isinstance(each, str)]
            seen = probe.steps_until(probed, keys)
            is_vector = np.size(seen[0].reward) > 1
            if is_vector and set_rewards:
                raise ValueError("the reward is a vector: name its parts in terms, not set_rewards")
            self.shaping = Shaping(
                make=make,
                hand_tuned=self.hand_tuned,
                terms={name: reader(f"the term {name}", named[name], seen) for name in named},
                setter=set_rewards,
                score=reader("score", score, seen),
                score_over=_checks.choice("score_over", score_over, SCORE_OVER),
                success=None if success is None else reader("success", success, seen),
                checked=not (replace or is_vector or set_rewards),
                max_steps=_checks.whole("max_steps", max_steps, 1, MAX_STEPS),
                vectorized=_checks.flag("vectorized", vectorized),
                renders=RENDER_MODE in probed.metadata.get("render_modes", ()),
                signals={x: reader(f"the signal {x}", sensed[x], seen) for x in sensed},
            )
            self.renders = self.shaping.renders
            check_terms(self.shaping, probed, probe)
            if potential:
                self.shaping.first_signals(*probed.reset(seed=PROBE_SEED), probed)
            # A function may have changed the environment in ways that its spec does not tell.
            seeks = isinstance(self.learner, GymNeat) and self.learner.vector_form
            seeks &= isinstance(env, str)
            self._make_vec = vector_form(self.shaping, probed, probe) if seeks else None
        if set_rewards:
            check_setter(self.shaping, set_rewards, probe, replace=replace)
        self.offer(offers, settings)

    def _named_terms(
        self, terms: Mapping[str, Term] | None, setter: Setter | None
    ) -> tuple[dict[str, Term], dict[str, Term]]:
        """Return the terms of the rewards, and those of the signals."""
        given = {} if terms is None else terms
        if not isinstance(given, Mapping):
            raise ValueError(f"terms must map the rewards' names to terms, not {terms!r}")
        if setter is not None:
            if terms is not None and not (given and given.keys() <= self.signals.keys()):
                raise ValueError("give either terms or set_rewards, not both")
            if not callable(setter):
                raise ValueError(f"set_rewards must be a function of env and rewards: {setter!r}")
        kind = "reward or signal" if self.signals else "reward"
        for name in given:
            _checks.choice(kind, name, [*self.rewards, *self.signals])
        named = {name: given.get(name, name) for name in self.rewards if setter is None}
        return named, {name: given.get(name, name) for name in self.signals}

    def train_in_env(self, trial: Trial) -> Any:
        bonus = trial.payer if trial.program else None
        if isinstance(self.learner, GymSB3):
            return self.learner.train(self.shaping.paying(bonus), self.period, trial)
        with closing(self._population(trial.seed, bonus)) as population:
            policy = population.train(trial, trial.generations)
        keep(trial, partial(save_genome, policy, self.shaping))
        return policy

    def draw_episodes(self, folders: Sequence[Path], file: Path) -> None:
        """Write an animated WebP of the episodes that test trainings saved in these folders."""
        from ._drawing import draw_episodes

        draw_episodes(self.shaping, folders, file)

    def _population(self, seed: int, bonus: Bonus | None = None) -> GymPopulation:
        learner = cast(GymNeat, self.learner)
        return GymPopulation(learner, self.shaping.paying(bonus), self._make_vec, self.sign, seed)

    def check_copying(self) -> None:
        if not isinstance(self.learner, GymNeat):
            raise ValueError(
                "population-based training copies learners, and a Stable-Baselines3 model cannot "
                "be copied in the middle of learn(). The other searches need no copies"
            )

    def begin(self, seeds: Sequence[int], place: int) -> Learners:
        return PythonLearners(self._population, seeds, GymPopulation.train)

    def make_env(self) -> ShapedEnv:
        """Return the environment as the learner sees it, for use in a loop of one's own."""
        env = ShapedEnv(self.shaping)
        env.set_rewards({name: self.hand_tuned[name] for name in self.shaping.hand_tuned})
        return env

    def options(self) -> dict[str, Any]:
        return super().options() | {
            "env": self.env_name,
            "learner": self.learner.options(),
            "vector_form": self._make_vec is not None,
            "score_over": self.shaping.score_over,
            "max_steps": self.shaping.max_steps,
        }


def _maker(env: str | Callable[[], Env]) -> Callable[[], Env]:
    if isinstance(env, str):
        try:
            with closing(gymnasium.make(env, disable_env_checker=True)) as made:
                # A worker's registry may lack the id, but the spec says how to make it anywhere.
                return partial(gymnasium.make, made.spec or env, disable_env_checker=True)
        except gymnasium.error.Error as error:
            raise ValueError(f"cannot make {env!r}: {error}") from error
    if not callable(env):
        raise ValueError(
            f"env must be an id or a function that makes the environment, since each training "
            f"needs its own; not {env!r}"
        )
    return env
