"""What every task gives the layers above, which know nothing else about it."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from msgspec import Struct, structs

from rewardsmith import _checks
from rewardsmith.schedules import (
    MAX_GENERATIONS,
    Constants,
    Program,
    Reward,
    Scale,
    Schedule,
    ScheduleLike,
    as_rewards,
    as_schedule,
    checked_gamma,
    moved,
    settings_among,
)

from ._learners import Learners
from ._objectives import late_mean
from ._settings import SettingsLike, SettingSpec, check_schedule, chosen
from ._signals import checked_signals
from ._source import SourceModule
from ._trial import Trial, TrialResult

Direction = Literal["max", "min"]
DEVICES = ("cpu", "cuda")
WORKER_VARIABLE = "REWARDSMITH_WORKER"  # holds a worker process's number, from 0


class TaskSpec(Struct, frozen=True, omit_defaults=True):
    """A task as a run stores it: enough to read the run, and to make a built-in task again."""

    kind: str
    rewards: dict[str, Reward]
    horizon: int
    generations: int
    period: int
    direction: Direction
    options: dict[str, Any]
    versions: dict[str, int]
    deterministic: bool = True
    checks_score: bool = False
    guards: dict[str, Direction] = {}
    code: dict[str, str] = {}  # a digest of each of the user's files or functions, by name
    signals: dict[str, str] = {}
    gamma: float | None = None  # if its programs are potentials


class BaseTask(ABC):
    """A learner, its hand-tuned rewards and its true objective.

    Attributes:
        rewards: All that a schedule sets: the rewards, and after them any settings.
        offers: The settings that its learner lets ``with_settings`` add to those.
        signals: What a program may read, each with its description.
        gamma: The discount of its programs, if they are potentials.
    """

    kind: ClassVar[str]
    presets: ClassVar[Mapping[str, int]]  # the budgets of "quick" and "full"
    versions: ClassVar[Mapping[str, int]] = {}  # of the parts that its bytes depend on
    is_native: ClassVar[bool] = False  # trains without the GIL, so threads can share the work
    offers: Mapping[str, SettingSpec] = {}
    signals: Mapping[str, str] = {}
    gamma: float | None = None
    pays_potentials: ClassVar[bool] = False  # it knows the states before and after each step
    paid_for: ClassVar[str] = "step"  # what a program's value is added to the reward of
    follows_schedules = True  # else its rewards are set once, as a training begins
    renders = False  # whether it can ``draw_episodes``
    batch_size = 1  # how many trials it likes to be given at once
    source: str | None = None  # FILE.py:NAME, if it was loaded from there
    module: SourceModule | None = (
        None  # that file as it was then, which goes to workers with the task
    )

    # For a learner in Python; see `Task`.
    deterministic = True
    checks_score = False
    guards: Mapping[str, Direction] = {}
    isolate = False
    timeout: float | None = None
    gpus: Sequence[int | str] = ()  # of this machine, which its workers take in turn

    def __init__(
        self,
        rewards: Mapping[str, float | Reward],
        *,
        generations: int,
        horizon: int,
        period: int,
        direction: Direction = "max",
    ) -> None:
        self.rewards = as_rewards(rewards)
        self.generations = _checks.whole("generations", generations, 1, MAX_GENERATIONS)
        self.horizon = _checks.whole("horizon", horizon, 1, MAX_GENERATIONS)
        self.period = _checks.whole("period", period, 1, MAX_GENERATIONS)
        _checks.choice("direction", direction, ("max", "min"))
        self.direction = direction

    @abstractmethod
    def learn(self, trials: Sequence[Trial]) -> Sequence[Any]:
        """Take each trial through all of its generations, and return what each learned."""

    @abstractmethod
    def judge(self, trial: Trial) -> float:
        """Return the true objective of a finished trial."""

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """Return, as JSON data, what is particular to this kind of task."""

    def begin(self, seeds: Sequence[int], place: int) -> Learners:
        """Return a learner for each seed, all on the level or layout that ``place`` would draw."""
        raise NotImplementedError

    def check_copying(self) -> None:  # noqa: B027
        """Raise a ``ValueError`` unless the task can ``begin`` learners that can be copied."""

    def draw_episodes(self, folders: Sequence[Path], file: Path) -> None:
        """Write an animation of the episodes that test trainings saved in these folders."""
        raise NotImplementedError

    def code(self) -> dict[str, str]:
        """Return digests of the user's code, by which a run notices an edit."""
        return self.module.digests() if self.module else {}

    def as_arguments(self, values: Mapping[str, float]) -> list[str] | None:
        """Return the arguments of its command that set these values; None if it has no command."""
        return None

    def keywords(self) -> dict[str, Any]:
        """Return ``options`` as the keywords of the function that makes a built-in task."""
        return self.options()

    def scale(self, seed: int) -> Scale | None:
        """Return the scale of this seed's scores, or None if pilot trainings must find it."""
        return None

    def for_smoke(self) -> Self:
        """Return the task as the smoke preset runs it."""
        return self

    def on(self, device: str) -> Self:
        """Return the task as it trains on ``device``, which changes none of its results."""
        if _checks.choice("device", device, DEVICES) == "cuda":
            raise ValueError(
                "device 'cuda' moves only NEAT's rollouts to the GPU (Skyline Run and Numba "
                "worlds); a learner in Python picks its own device, so leave this one at 'cpu'"
            )
        return self

    @property
    def sign(self) -> int:
        """1 if a higher objective is better, and -1 if a lower one is."""
        return 1 if self.direction == "max" else -1

    @property
    def guard_signs(self) -> dict[str, int]:
        return {name: 1 if way == "max" else -1 for name, way in self.guards.items()}

    @property
    def needs_a_process(self) -> bool:
        return self.isolate or self.timeout is not None

    @property
    def needs_seed_check(self) -> bool:
        """Whether its learner only claims to follow its seed, so that a run should try it."""
        return self.deterministic and not self.is_native

    @property
    def hand_tuned(self) -> dict[str, float]:
        """The baseline's value of each reward and setting."""
        return {name: reward.value for name, reward in self.rewards.items()}

    @property
    def baseline(self) -> Constants:
        """The hand-tuned values, as a schedule."""
        return Constants(self.hand_tuned)

    @property
    def settings(self) -> dict[str, Reward]:
        """Those of ``rewards`` that are the learner's settings."""
        return {name: self.rewards[name] for name in settings_among(self.rewards)}

    def with_rewards(self, values: Mapping[str, float | Reward]) -> Self:
        """Return a copy with other hand-tuned values. A plain number keeps its reward's range.

        Settings among them, as in a result's ``constants``, go to ``with_settings``.
        """
        known = self.settings.keys() | (self.offers.keys() - self.rewards.keys())
        changed = self.with_settings({name: values[name] for name in values if name in known})
        rewards = dict(changed.rewards)
        for name in (name for name in values if name not in known):
            old = rewards[_checks.choice("reward", name, rewards)]
            rewards[name] = moved(name, old, values[name])
        changed.rewards = as_rewards(rewards)
        return changed

    def with_settings(self, given: SettingsLike) -> Self:
        """Return a copy whose schedules also set these of the learner's settings.

        Args:
            given: Their names, or their values by name. A plain number keeps a setting's range.
        """
        changed = copy.copy(self)
        changed.offer(self.offers, given)
        return changed

    def for_schedule(self, given: ScheduleLike) -> tuple[Self, Schedule]:
        """Return the task with each setting that a schedule sets, and the schedule to fit it."""
        schedule = as_schedule(given)
        schedule = self.fitted(schedule) if isinstance(schedule, Program) else schedule
        named = {name for row in schedule.extremes() for name in row}
        added = (named & self.offers.keys()) - self.rewards.keys()
        task = self.with_settings(sorted(added)) if added else self
        return task, schedule.for_task(task.hand_tuned)

    def fitted(self, program: Program) -> Program:
        """Return a program as this task pays it, or refuse one that it cannot pay."""
        if not self.signals:
            raise ValueError("a program reads a task's signals, and this task has none")
        program.check_signals(self.signals)
        if program.potential and not self.pays_potentials:
            raise ValueError("only Gymnasium and tabular tasks can pay a program as a potential")
        if program.potential or self.gamma is None:
            return program
        return structs.replace(program, potential=True, gamma=self.gamma)

    def take_signals(
        self, signals: Mapping[str, str] | None, potential: bool = False, gamma: float | None = None
    ) -> None:
        """Check and take what its programs may read, and how they are paid."""
        self.signals, self.gamma = checked_signals(signals), checked_gamma(potential, gamma)
        if potential and not self.signals:
            raise ValueError("potential=True is for programs, which need signals")

    def offer(self, offers: Mapping[str, SettingSpec], taken: SettingsLike) -> None:
        """Take the learner's offers as the task is made, and the settings to search."""
        self.offers = offers
        self.declare(chosen(self.settings, offers, taken))

    def declare(self, settings: Mapping[str, Reward]) -> None:
        """Put checked settings in the place of those that it has."""
        rewards = {name: each for name, each in self.rewards.items() if not each.is_setting}
        if both := rewards.keys() & settings.keys():
            raise ValueError(f"{min(both)} is the name of both a reward and a setting")
        self.rewards = as_rewards(rewards | dict(settings))

    def guard(self, guards: Mapping[str, Direction] | None) -> None:
        """Check and take the metrics that must not get worse."""
        if not isinstance(guards, Mapping | None):
            raise ValueError(f'guards must map metrics to "max" or "min", not {guards!r}')
        for name, way in (guards or {}).items():
            _checks.choice(f"direction for the guard {name}", way, ("max", "min"))
        self.guards = {str(name): way for name, way in (guards or {}).items()}

    def spec(self) -> TaskSpec:
        shared = self.rewards, self.horizon, self.generations, self.period, self.direction
        options = self.options() | ({"source": self.source} if self.source else {})
        own = self.deterministic, self.checks_score, dict(self.guards), self.code()
        of_programs = dict(self.signals), self.gamma
        return TaskSpec(self.kind, *shared, options, dict(self.versions), *own, *of_programs)

    def trial(
        self,
        schedule: Schedule,
        seed: int,
        name: str = "trial",
        folder: Path | None = None,
        watch: Callable[[Trial], None] | None = None,
    ) -> Trial:
        """Begin a trial. ``watch`` is called as it goes on, and may raise to stop it."""
        setting_names = settings_among(self.rewards)
        if setting_names:
            check_schedule(self.settings, self.offers, schedule)
        return Trial(
            schedule,
            self.scale(seed) or schedule.score_scale() or Scale(0, self.sign),
            reward_names=list(self.rewards)[: len(self.rewards) - len(setting_names)],
            setting_names=setting_names,
            seed=seed,
            generations=self.generations,
            name=name,
            folder=folder,
            watch=watch,
            signals=tuple(self.signals),
        )

    def record(self, trial: Trial) -> TrialResult:
        result = trial.record(None if trial.failed else self.judge(trial))
        if not self.guards or result.objective is None:
            return result
        return structs.replace(result, guards={x: _late_mean_of(x, result) for x in self.guards})


def _late_mean_of(metric: str, result: TrialResult) -> float:
    curve: list[float | None] = [None] * len(result.scores)
    for generation, numbers in result.metrics:
        curve[generation] = numbers.get(metric)
    if all(each is None for each in curve):
        logged = {name for _, numbers in result.metrics for name in numbers}
        if metric in logged:
            raise FloatingPointError(f"the guard {metric} was never finite")
        error = _checks.unknown("metric for a guard", metric, sorted(logged))
        raise ValueError(f"{error} A guard needs its metric: report(metrics={{{metric!r}: ...}})")
    return late_mean(curve)
