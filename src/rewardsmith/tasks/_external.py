"""A task whose trainings run outside this program, which learns of them only once they are over."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

from rewardsmith import _checks
from rewardsmith._errors import SetupError
from rewardsmith.schedules import Reward, Schedule, ScheduleLike, filled_in

from ._curves import Curves
from ._objectives import OBJECTIVES
from ._task import TaskSpec
from ._trial import Trial
from ._user import OwnTask

GENERATIONS = 20


class ExternalTask(OwnTask):
    """The task of a ``Study``, whose user does the training. The arguments are a ``Task``'s."""

    kind = "study"
    presets: ClassVar = {"quick": 30, "full": 120}
    follows_schedules = False

    def __init__(
        self,
        *,
        rewards: Mapping[str, float | Reward],
        settings: Mapping[str, float | Reward] | None = None,
        generations: int = GENERATIONS,
        direction: Literal["max", "min"] = "max",
        objective: str = "late_mean",
        guards: Mapping[str, Literal["max", "min"]] | None = None,
        deterministic: bool = False,
        check_score: bool = True,
    ) -> None:
        super().__init__(
            rewards,
            settings=settings,
            generations=generations,
            period=1,
            direction=direction,
            objective=_checks.choice("objective", objective, OBJECTIVES),
            deterministic=deterministic,
            check_score=check_score,
        )
        self.guard(guards)

    @classmethod
    def restore(cls, spec: TaskSpec) -> Self:
        """Make a run's task again. That runs nothing, and reads no file."""
        return cls(rewards=spec.rewards, **cls.keywords_in(spec))

    @classmethod
    def keywords_in(cls, spec: TaskSpec) -> dict[str, Any]:
        return {
            "generations": spec.generations,
            "direction": spec.direction,
            "objective": spec.options["objective"],
            "guards": spec.guards,
            "deterministic": spec.deterministic,
            "check_score": spec.checks_score,
        }

    def keywords(self) -> dict[str, Any]:
        return self.keywords_in(self.spec())

    def on(self, device: str) -> Self:
        raise ValueError(
            "this task has no command to run: get its trainings with ask, and tell their scores"
        )

    def learn(self, trials: Sequence[Trial]) -> Sequence[Any]:
        raise TypeError("a study's trainings are told to it")

    def for_schedule(self, given: ScheduleLike) -> tuple[Self, Schedule]:
        task, schedule = super().for_schedule(given)
        if not schedule.is_constant:
            raise ValueError("this task takes its rewards once, so it can only use plain numbers")
        return task, schedule

    def split(self, values: Mapping[str, float]) -> tuple[dict[str, float], dict[str, float]]:
        """Return all its rewards and all its settings, with these values in their places."""
        rewards = filled_in(values, self.hand_tuned)
        settings = {name: rewards.pop(name) for name in self.settings}
        return rewards, settings

    def replay(self, trial: Trial, curves: Curves) -> None:
        """Report a finished training, as a learner would that read its rewards once."""
        has_diverged = not all(math.isfinite(x) for x in curves.scores if x is not None)
        for name in () if has_diverged else self.guards:
            if all(each is None for each in curves.metrics.get(name, ())):
                raise SetupError(curves.lack or f"the guard {name} needs a metric of that name")
        trial.rewards  # noqa: B018 (the trial notes each reading)
        trial.lack = curves.lack
        for at, score in enumerate(curves.scores):
            terms, metrics = (
                {name: value for name, each in series.items() if (value := each[at]) is not None}
                for series in (curves.terms, curves.metrics)
            )
            trial.report(score, terms=terms, metrics=metrics)
            if trial.has_just_failed:
                return
