"""A task made from the user's own learner."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, Protocol

from rewardsmith import _checks
from rewardsmith.learners.neat import ENGINE_VERSION
from rewardsmith.trial import BaseTask, Progress, Reward, Trial

from ._objectives import OBJECTIVES, Objective


class Learner(Protocol):
    """A learner as a class, which is made with its seed and then stepped a generation at a time.

    If it has a ``close()``, that is called however the training ends.
    """

    def __init__(self, seed: int) -> None: ...

    def set_rewards(self, rewards: Mapping[str, float]) -> None: ...

    def step(self) -> Progress: ...


class Task(BaseTask):
    """Any training loop, with the rewards that it would like tuned.

    Args:
        train: A function of a ``Trial``, or a ``Learner`` class.
        rewards: The hand-tuned values by name, as plain numbers or as ``Reward``s.
        generations: The length of a training: how often it reports.
        period: Generations from one refresh of the rewards to the next.
        direction: ``"max"`` or ``"min"``: which way the score is better.
        objective: ``"late_mean"``, ``"final"``, or a function of the list of scores, in which a
            generation that was not measured is None.
        deterministic: False if the same seed may give other scores, as on many GPUs. Then no
            training is ever repeated, and ``verify`` works from the stored scores.
        isolate: Give each training of a search or a comparison a fresh process.
        timeout: Seconds after which such a training is stopped, and counts as failed.
    """

    kind = "user"
    versions: ClassVar = {"engine": ENGINE_VERSION}  # which breeds its controllers
    presets: ClassVar = {"quick": 300, "full": 3000}

    def __init__(
        self,
        train: Callable[[Trial], Any] | type[Learner],
        *,
        rewards: Mapping[str, float | Reward],
        generations: int,
        period: int = 5,
        direction: Literal["max", "min"] = "max",
        objective: str | Objective = "late_mean",
        deterministic: bool = True,
        isolate: bool = False,
        timeout: float | None = None,
    ) -> None:
        super().__init__(
            rewards,
            generations=generations,
            horizon=generations,
            period=period,
            direction=direction,
        )
        if not callable(train):
            raise ValueError(f"train must be a function of a Trial or a class, not {train!r}")
        for method in ("set_rewards", "step") if isinstance(train, type) else ():
            if not hasattr(train, method):
                raise ValueError(f"a learner class needs {method}(), and {_name(train)} has none")
        if not callable(objective):
            objective = OBJECTIVES[_checks.choice("objective", objective, OBJECTIVES)]
        for name, flag in (("deterministic", deterministic), ("isolate", isolate)):
            if not isinstance(flag, bool):
                raise ValueError(f"{name} must be True or False, not {flag!r}")
        if timeout is not None and _checks.finite("timeout", timeout) <= 0:
            raise ValueError(f"timeout must be a number of seconds above 0, not {timeout!r}")
        self.train = train
        self.objective = objective
        self.deterministic = deterministic
        self.isolate = isolate
        self.timeout = timeout

    def learn(self, trials: Sequence[Trial]) -> Sequence[Any]:
        return [self._learn_one(trial) for trial in trials]

    def _learn_one(self, trial: Trial) -> Any:
        train = self.train
        agent = _step_through(train(trial.seed), trial) if isinstance(train, type) else train(trial)
        if trial.failed:
            return agent
        if trial.generation != trial.generations:
            raise ValueError(
                f"{_name(train)} called report() {trial.generation} times; "
                f"it must do so once in each of the {trial.generations} generations"
            )
        if all(score is None for score in trial.scores):
            raise ValueError(f"{_name(train)} never reported a score")
        return agent

    def judge(self, trial: Trial) -> float:
        return float(self.objective(list(trial.scores)))

    def options(self) -> dict[str, Any]:
        objective = _name(self.objective)
        if OBJECTIVES.get(objective, self.objective) is not self.objective:
            objective += "()"  # the user's function of that name, which a reader must not mistake
        return {"train": _name(self.train), "objective": objective}


def _step_through(learner: Learner, trial: Trial) -> Learner:
    try:
        for generation in range(trial.generations):
            if generation % trial.period == 0:
                learner.set_rewards(trial.rewards)
            progress = learner.step()
            if not isinstance(progress, Progress):
                raise ValueError(f"step() must return a rewardsmith.Progress, not {progress!r}")
            trial.report(*progress)
    finally:
        if close := getattr(learner, "close", None):
            close()
    return learner


def _name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))
