"""Learners written as Python classes, and how they are taken through a trial."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, Protocol, Self

from rewardsmith.schedules import Progress

from ._learners import Learners
from ._trial import Trial


class Learner(Protocol):
    """A learner as a class, which is made with its seed and then stepped a generation at a time.

    Four more methods are optional. ``set_settings(settings)`` is needed if the task has settings,
    and ``set_bonus(bonus)``, which is given ``Trial.bonus``, if it has signals.
    ``copy(seed)``, for population-based training, returns an independent learner that has learned
    the same and draws from a new seed. ``close()`` is called however the training ends.
    """

    def __init__(self, seed: int) -> None: ...

    def set_rewards(self, rewards: Mapping[str, float]) -> None: ...

    def step(self) -> Progress: ...


def step_through(learner: Any, trial: Trial, until: int) -> None:
    """Step a ``Learner`` from where its trial stands, and not past a score that is not finite."""
    start = trial.generation
    if trial.signal_names:
        learner.set_bonus(trial.bonus)
    for generation in range(start, until):
        if generation == start or generation % trial.period == 0:
            if trial.settings:  # first, since a shaped reward may depend on the discount
                learner.set_settings(trial.settings)
            learner.set_rewards(trial.rewards)
        progress = learner.step()
        if not isinstance(progress, Progress):
            raise ValueError(f"step() must return a rewardsmith.Progress, not {progress!r}")
        trial.report(*progress)
        if trial.has_just_failed:
            break


class PythonLearners(Learners):
    """Learners that take turns. One whose score was not finite rests until it is copied over."""

    def __init__(
        self,
        make: Callable[[int], Any],
        seeds: Sequence[int],
        train: Callable[[Any, Trial, int], object] = step_through,
    ) -> None:
        self.members: list[Any] = []
        self._train = train
        with ExitStack() as unless_made:
            unless_made.callback(self.close)
            for seed in seeds:
                self.members.append(make(seed))
            unless_made.pop_all()

    def advance(self, trials: Sequence[Trial], until: int) -> None:
        for learner, trial in zip(self.members, trials, strict=True):
            if trial.generation < until and not trial.failed:
                self._train(learner, trial, until)
            while trial.generation < until:
                trial.report(None)

    def copy(self, target: int, others: Self, source: int, seed: int) -> None:
        original = others.members[source]
        twin = original.copy(seed)
        if twin is original or not hasattr(twin, "copy"):
            raise ValueError(f"copy(seed) must return a new learner, not {twin!r}")
        replaced, self.members[target] = self.members[target], twin
        close(replaced)

    def close(self) -> None:
        with ExitStack() as stack:  # so that one that raises leaves none open
            for learner in self.members:
                stack.callback(close, learner)


def close(learner: object) -> None:
    if method := getattr(learner, "close", None):
        method()
