"""What every task gives the layers above, which know nothing else about it."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, Self

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from rewardsmith import _checks

from ._controller import MAX_GENERATIONS, Controller
from ._progress import Scale
from ._rewards import Reward, as_rewards, checked_value
from ._steering import Schedule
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


class NativeLearners(Protocol):
    """Several trainings inside a kernel."""

    def advance(self, rewards: NDArray[np.float64], n_generations: int) -> NDArray[np.float64]:
        """Return [training, generation, (score, mean, success, failure, diversity, ticks)]."""


class BaseTask(ABC):
    """A learner, its hand-tuned rewards and its true objective."""

    kind: ClassVar[str]
    presets: ClassVar[Mapping[str, int]]  # the budgets of "quick" and "full"
    versions: ClassVar[Mapping[str, int]] = {}  # of the parts that its bytes depend on
    is_native: ClassVar[bool] = False  # trains without the GIL, so threads can share the work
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

    def with_rewards(self, values: Mapping[str, float | Reward]) -> Self:
        """Return a copy with other hand-tuned values. A plain number keeps its reward's range."""
        rewards = dict(self.rewards)
        for name, value in values.items():
            old = rewards[_checks.choice("reward", name, rewards)]
            if not isinstance(value, Reward):
                value = Reward(checked_value(name, value), old.low, old.high, old.log)
            rewards[name] = value
        changed = copy.copy(self)
        changed.rewards = as_rewards(rewards)
        return changed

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
        carried = schedule.scale if isinstance(schedule, Controller) else Scale(0, self.sign)
        return Trial(
            schedule,
            self.scale(seed) or carried,
            reward_names=list(self.rewards),
            seed=seed,
            generations=self.generations,
            name=name,
            folder=folder,
            watch=watch,
        )

    def record(self, trial: Trial) -> Training:
        return trial.record(None if trial.failed else self.judge(trial))

    def drive(self, learners: NativeLearners, trials: Sequence[Trial], longest: int) -> None:
        """Advance native trainings together, crossing into the kernel about once a period.

        ``longest`` bounds the generations in one crossing, so that an interrupt is soon seen.
        """
        period = math.gcd(*(trial.period for trial in trials))
        done = 0
        while done < self.generations:
            count = min(period - done % period, self.generations - done, longest)
            progress = learners.advance(np.array([trial.reward_values for trial in trials]), count)
            ticks = progress[:, :, 5].sum(axis=1).tolist()  # whole numbers, so exact in any order
            for trial, rows, n_ticks in zip(trials, progress.tolist(), ticks, strict=True):
                trial.ticks += int(n_ticks)
                trial.follow(rows)
            done += count
