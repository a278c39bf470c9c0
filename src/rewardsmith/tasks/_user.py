"""A task made from the user's own learner."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Literal, cast

from rewardsmith import _checks
from rewardsmith.neat import ENGINE_VERSION
from rewardsmith.schedules import Reward

from ._digests import function_digest
from ._learners import Learners
from ._objectives import OBJECTIVES, Objective
from ._settings import as_setting
from ._stepping import Learner, PythonLearners, close, step_through
from ._task import BaseTask
from ._trial import Trial


class OwnTask(BaseTask):
    """What every task of the user's has, wherever its learner runs: scores, and an objective."""

    versions: ClassVar = {"engine": ENGINE_VERSION}  # which breeds its controllers

    def __init__(
        self,
        rewards: Mapping[str, float | Reward],
        *,
        settings: Mapping[str, float | Reward] | None,
        generations: int,
        period: int,
        direction: Literal["max", "min"],
        objective: str | Objective,
        deterministic: bool,
        check_score: bool,
    ) -> None:
        super().__init__(
            rewards,
            generations=generations,
            horizon=generations,
            period=period,
            direction=direction,
        )
        if not isinstance(settings, Mapping | None):
            raise ValueError(f"settings must map names to values, not {settings!r}")
        self.declare(
            self.settings | {name: as_setting(name, x) for name, x in (settings or {}).items()}
        )
        if not callable(objective):
            objective = OBJECTIVES[_checks.choice("objective", objective, OBJECTIVES)]
        self.objective = objective
        self.deterministic = _checks.flag("deterministic", deterministic)
        self.checks_score = _checks.flag("check_score", check_score)

    def judge(self, trial: Trial) -> float:
        return float(self.objective(list(trial.scores)))

    def options(self) -> dict[str, Any]:
        objective = _name(self.objective)
        if OBJECTIVES.get(objective, self.objective) is not self.objective:
            objective += "()"  # the user's function of that name, which a reader must not mistake
        return {"objective": objective}


class Task(OwnTask):
    """Any training loop, with the rewards that it would like tuned.

    Args:
        train: A function of a ``Trial``, or a ``Learner`` class.
        rewards: The hand-tuned values by name, as plain numbers or as ``Reward``s.
        settings: The learner's own settings to search beside them, in the same form. They arrive
            in ``trial.settings`` or ``set_settings``. A plain number between 0 and 1 stays there.
        signals: What a reward program may read, each with a description such as "forwards, in
            m/s". The learner adds ``trial.bonus(NAME=value, ...)`` to each step's reward.
        generations: The length of a training: how often it reports.
        period: Generations from one refresh of the rewards to the next.
        direction: ``"max"`` or ``"min"``: which way the score is better.
        objective: ``"late_mean"``, ``"final"``, or a function of the list of scores, in which a
            generation that was not measured is None.
        guards: Metrics that must not get worse, each with ``"max"`` or ``"min"`` for the way in
            which it is better. A guard is the late mean of the ``metrics`` of that name.
        deterministic: False if the same seed may give other scores, as on many GPUs. Then no
            training is ever repeated, and ``verify`` works from the stored scores.
        isolate: Give each training of a search or a comparison a fresh process.
        timeout: Seconds after which such a training is stopped, and counts as failed.
        check_score: False skips the pilot training that refuses a score which is the shaped return.
    """

    kind = "user"
    presets: ClassVar = {"quick": 300, "full": 3000}

    def __init__(
        self,
        train: Callable[[Trial], Any] | type[Learner],
        *,
        rewards: Mapping[str, float | Reward],
        settings: Mapping[str, float | Reward] | None = None,
        signals: Mapping[str, str] | None = None,
        generations: int,
        period: int = 5,
        direction: Literal["max", "min"] = "max",
        objective: str | Objective = "late_mean",
        guards: Mapping[str, Literal["max", "min"]] | None = None,
        deterministic: bool = True,
        isolate: bool = False,
        timeout: float | None = None,
        check_score: bool = True,
    ) -> None:
        super().__init__(
            rewards,
            settings=settings,
            generations=generations,
            period=period,
            direction=direction,
            objective=objective,
            deterministic=deterministic,
            check_score=check_score,
        )
        if not callable(train):
            raise ValueError(f"train must be a function of a Trial or a class, not {train!r}")
        methods = ["set_rewards", "step"] + ["set_settings"] * bool(self.settings)
        self.take_signals(signals)
        methods += ["set_bonus"] * bool(self.signals)
        for method in methods if isinstance(train, type) else ():
            if not hasattr(train, method):
                raise ValueError(f"a learner class needs {method}(), and {_name(train)} has none")
        if not callable(objective):
            objective = OBJECTIVES[_checks.choice("objective", objective, OBJECTIVES)]
        flags = {"deterministic": deterministic, "isolate": isolate, "check_score": check_score}
        for name, flag in flags.items():
            if not isinstance(flag, bool):
                raise ValueError(f"{name} must be True or False, not {flag!r}")
        if timeout is not None and _checks.finite("timeout", timeout) <= 0:
            raise ValueError(f"timeout must be a number of seconds above 0, not {timeout!r}")
        self.guard(guards)
        self.train = train
        self.isolate = _checks.flag("isolate", isolate)
        self.timeout = _checks.seconds("timeout", timeout)

    def learn(self, trials: Sequence[Trial]) -> Sequence[Any]:
        return [self._learn_one(trial) for trial in trials]

    def _learn_one(self, trial: Trial) -> Any:
        train = self.train
        if isinstance(train, type):
            agent = _learn_by_steps(train(trial.seed), trial)
        else:
            agent = train(trial)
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

    def check_copying(self) -> None:
        if not (isinstance(self.train, type) and hasattr(self.train, "copy")):
            lack = "has none" if isinstance(self.train, type) else "is a function"
            raise ValueError(
                "population-based training copies learners, so it needs a class with "
                f"copy(seed), and {_name(self.train)} {lack}. The other searches need no copies"
            )

    def begin(self, seeds: Sequence[int], place: int) -> Learners:
        return PythonLearners(cast(type[Learner], self.train), seeds)

    def code(self) -> dict[str, str]:
        return super().code() | function_digest(self.train)

    def options(self) -> dict[str, Any]:
        return {"train": _name(self.train)} | super().options()


def _learn_by_steps(learner: Learner, trial: Trial) -> Learner:
    try:
        step_through(learner, trial, trial.generations)
    finally:
        close(learner)
    return learner


def _name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))
