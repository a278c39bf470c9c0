"""A stand-in for a task whose trainings cannot be repeated, so that its search still can."""

from collections.abc import Sequence
from typing import Any, NoReturn

from msgspec import structs

from rewardsmith.schedules import Scale
from rewardsmith.tasks import OBJECTIVES, BaseTask, Objective, OwnTask, Task, Trial, TrialResult

from ._reader import Run


class StoredTask(BaseTask):
    """What a search reads of a run's task. It needs none of the user's code, and cannot train."""

    def __init__(self, run: Run, given: BaseTask | None) -> None:
        spec = run.settings.task
        super().__init__(
            spec.rewards,
            generations=spec.generations,
            horizon=spec.horizon,
            period=spec.period,
            direction=spec.direction,
        )
        self.deterministic = spec.deterministic
        self.guards = spec.guards
        self.signals, self.gamma = spec.signals, spec.gamma
        self.checks_score = spec.checks_score
        self.follows_schedules = given is None or given.follows_schedules
        self._given = given
        self._objective: Objective | None = None
        if isinstance(given, OwnTask):
            self._objective = given.objective
        elif spec.kind == Task.kind:
            self._objective = OBJECTIVES.get(spec.options.get("objective", ""))

    def judged_again(self, training: TrialResult) -> TrialResult:
        """Recompute the objective from the scores, if it is known: by name, or from the task."""
        if self._objective is None or training.objective is None:
            return training
        return structs.replace(training, objective=float(self._objective(list(training.scores))))

    def scale(self, seed: int) -> Scale | None:
        return self._given.scale(seed) if self._given else None

    def learn(self, trials: Sequence[Trial]) -> NoReturn:
        raise TypeError("a stored task cannot train")

    def judge(self, trial: Trial) -> NoReturn:
        raise TypeError("a stored task has no trials to judge")

    def options(self) -> dict[str, Any]:
        return {}
