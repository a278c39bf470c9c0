"""What every task gives the layers above, which know nothing else about it."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from msgspec import Struct, structs

from rewardsmith import _checks

from ._controller import MAX_GENERATIONS, Controller
from ._learners import Learners
from ._progress import Scale
from ._rewards import Reward, as_rewards, checked_value, settings_among
from ._settings import Offer, SettingsLike, as_setting, limits_of, named
from ._steering import Schedule
from ._table import Table
from ._trial import Training, Trial

Direction = Literal["max", "min"]
DEVICES = ("cpu", "cuda")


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


class BaseTask(ABC):
    """A learner, its hand-tuned rewards and its true objective.

    Attributes:
        rewards: All that a schedule sets: the rewards, and after them any settings.
        offers: The settings that its learner lets ``with_settings`` add to those.
    """

    kind: ClassVar[str]
    presets: ClassVar[Mapping[str, int]]  # the budgets of "quick" and "full"
    versions: ClassVar[Mapping[str, int]] = {}  # of the parts that its bytes depend on
    is_native: ClassVar[bool] = False  # trains without the GIL, so threads can share the work
    offers: Mapping[str, Offer] = {}
    cohort_size = 1  # how many trials it likes to be given at once
    source: str | None = None  # FILE.py:NAME, if it was loaded from there

    # For a learner in Python; see `Task`.
    deterministic = True
    isolate = False
    timeout: float | None = None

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
        """Return, as JSON data, the settings that are particular to this kind of task."""

    def begin(self, seeds: Sequence[int], place: int) -> Learners:
        """Return a learner for each seed, all on the level or layout that ``place`` would draw."""
        raise NotImplementedError

    def check_copying(self) -> None:  # noqa: B027
        """Raise a ``ValueError`` unless the task can ``begin`` learners that can be copied."""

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
    def needs_seed_check(self) -> bool:
        """Whether its learner only claims to follow its seed, so that a run should try it."""
        return self.deterministic and not self.is_native

    @property
    def hand_tuned(self) -> dict[str, float]:
        return {name: reward.value for name, reward in self.rewards.items()}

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
            rewards[name] = structs.replace(_moved(name, old, values[name]), is_setting=False)
        changed.rewards = as_rewards(rewards)
        return changed

    def with_settings(self, given: SettingsLike) -> Self:
        """Return a copy whose schedules also set these of the learner's settings.

        Args:
            given: Their names, or their values by name. A plain number keeps a setting's range.
        """
        settings = self.settings
        known = list(dict.fromkeys([*self.offers, *settings]))
        for name, value in named(given).items():
            if not known:
                raise ValueError(f"there is no setting {name!r}: give the Task its settings=...")
            offer = self.offers.get(_checks.choice("setting", name, known))
            if name in settings and value is not None:
                settings[name] = as_setting(name, _moved(name, settings[name], value), offer)
            elif offer and name not in settings:
                settings[name] = as_setting(name, offer.value if value is None else value, offer)
        changed = copy.copy(self)
        changed.declare({name: settings[name] for name in known if name in settings})
        return changed

    def declare(self, settings: Mapping[str, Reward]) -> None:
        """Put checked settings in the place of those that it has."""
        rewards = {name: each for name, each in self.rewards.items() if not each.is_setting}
        if both := rewards.keys() & settings.keys():
            raise ValueError(f"{min(both)} is the name of both a reward and a setting")
        self.rewards = as_rewards(rewards | dict(settings))

    def for_schedule(self, schedule: object) -> Self:
        """Return the task with each setting on offer that a user's schedule sets."""
        if isinstance(schedule, Table):
            schedule = {name: None for row in schedule.rows.values() for name in row}
        names = schedule.rewards if isinstance(schedule, Controller) else schedule
        if not isinstance(names, Mapping):
            return self
        added = [name for name in self.offers if name in names and name not in self.rewards]
        return self.with_settings(added) if added else self

    def spec(self) -> TaskSpec:
        shared = self.rewards, self.horizon, self.generations, self.period, self.direction
        options = self.options() | ({"source": self.source} if self.source else {})
        return TaskSpec(self.kind, *shared, options, dict(self.versions), self.deterministic)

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
            self._check_settings(schedule)
        carried = schedule.scale if isinstance(schedule, Controller) else Scale(0, self.sign)
        return Trial(
            schedule,
            self.scale(seed) or carried,
            reward_names=list(self.rewards)[: len(self.rewards) - len(setting_names)],
            setting_names=setting_names,
            seed=seed,
            generations=self.generations,
            name=name,
            folder=folder,
            watch=watch,
        )

    def _check_settings(self, schedule: Schedule) -> None:
        """Refuse a schedule that could take a setting out of its valid range."""
        rows: Iterable[Mapping[str, float]] = ()
        if isinstance(schedule, Table):
            rows = schedule.rows.values()
        elif isinstance(schedule, Controller):
            rows = [schedule.rewards_at([t] * len(schedule.rewards)) for t in (-1.0, 1.0)]
        for name, setting in self.settings.items():
            low, high = limits_of(setting, self.offers.get(name))
            for row in rows:
                _checks.finite(f"the schedule's setting {name}", row[name], low, high)

    def record(self, trial: Trial) -> Training:
        return trial.record(None if trial.failed else self.judge(trial))


def _moved(name: str, old: Reward, value: float | Reward) -> Reward:
    """Return a new value, in the old one's range unless it brings its own."""
    if isinstance(value, Reward):
        return value
    kind = "setting" if old.is_setting else "reward"
    if old.is_setting and old.low is not None and old.high is not None:
        _checks.finite(f"the setting {name}", value, old.low, old.high)
    return structs.replace(old, value=checked_value(name, value, kind))
