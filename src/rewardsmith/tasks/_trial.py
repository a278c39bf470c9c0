"""One training as its learner sees it, and the record that it leaves."""

import copy
import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import count, pairwise
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

from rewardsmith import _checks
from rewardsmith.schedules import NO_BONUS, Program, Scale, Schedule, Steering

from ._signals import Bonus

# A larger score stands in for infinity, as ``sys.float_info.max`` does, and sums of it overflow.
MAX_SCORE = 1e200
TICKS = 5  # in a native learner's row of progress, whose terms follow
NATIVE_TERM_ROWS = 10  # the most that are kept of a native training, since a search has so many


class TrialResult(Struct, frozen=True, omit_defaults=True, gc=False):
    """What is kept of a finished trial.

    Attributes:
        objective: The true objective, or None if the trial failed.
        scores: By generation; None where it was not measured or not finite.
        rewards: The generations at which rewards were set, each with all values in task order,
            and then the settings.
        successes: The share of successes by generation; empty if the learner reports none.
        mean_t: A controller's answers, averaged over the generations; ``last_t``, its last ones.
        metrics: The generations that logged any, each with its numbers.
        terms: The generations that logged any, each with a total or None for every reward.
        signals: If a search asked, a sample of steps: each one's count, usual reward and signals.
        guards: The late mean of each metric that is a guard.
        timed_out: Whether it failed by running out of time.
        error: The traceback, if it failed by raising an exception or by ending its process.
        lack: Says which term or metric its log should have had. That stops a run only at first.
        read_once: Whether the learner missed at least half of the refreshes of what it was given.
        standings: In population-based training, the objective so far by which its place in the
            population was ranked at each stop. These, ``ticks`` and ``timed_out`` are that place's;
            all else is its lineage's.
    """

    objective: float | None
    scores: list[float | None]
    rewards: list[tuple[int, list[float]]]
    successes: list[float] = []
    mean_t: list[float] = []
    ticks: int = 0
    metrics: list[tuple[int, dict[str, float | None]]] = []
    timed_out: bool = False
    standings: list[float | None] = []
    last_t: list[float] = []
    error: str = ""
    read_once: bool = False
    terms: list[tuple[int, list[float | None]]] = []
    guards: dict[str, float] = {}
    lack: str = ""
    signals: list[list[float]] = []

    @property
    def first_clear(self) -> int | None:
        """The first generation with any success."""
        return next((at for at, share in enumerate(self.successes) if share > 0), None)


class Trial(Steering):
    """What a training function is given: train with ``rewards``, and ``report`` each generation.

    Attributes:
        generation: How many generations have been reported.
        seed: For all of the learner's randomness; 0 <= seed < 2**31.
        generations: How many times to call ``report``.
        name: Unique within the run.
        ticks: Steps simulated, for a learner that counts them to add to.
        program: What ``bonus`` pays, or None if that is nothing.
    """

    def __init__(
        self,
        schedule: Schedule,
        scale: Scale,
        *,
        reward_names: Sequence[str],
        setting_names: Sequence[str],
        seed: int,
        generations: int,
        name: str = "trial",
        folder: Path | None = None,
        watch: Callable[[Trial], None] | None = None,
        signals: tuple[str, ...] = (),
    ) -> None:
        self.program = schedule if isinstance(schedule, Program) else None
        self.signal_names = signals
        self.seed = seed
        self.generations = generations
        self.name = name
        self.ticks = 0
        self.lack = ""
        self.scores: list[float | None] = []
        self.successes: list[float | None] = []
        self.terms: list[tuple[int, list[float | None]]] = []
        self._reward_names = reward_names
        self._folder = folder
        self._watch = watch
        self._applied: list[tuple[int, list[float]]] = []
        self._answers: list[list[float]] = []
        self._metrics: list[tuple[int, dict[str, float | None]]] = []
        self._rewards_read: set[int] = set()  # the refreshes that the learner saw
        self._settings_read: set[int] = set()
        super().__init__(schedule, scale, setting_names)

    @property
    def rewards(self) -> dict[str, float]:
        """The rewards for the coming generation, by name. Read them anew each time."""
        if self.generation < self.generations:
            self._rewards_read.add(len(self._applied))
        return self._rewards

    @property
    def settings(self) -> dict[str, float]:
        """Likewise the learner's settings, if the task has any."""
        if self._settings and self.generation < self.generations:
            self._settings_read.add(len(self._applied))
        return self._settings

    def bonus(self, /, **signals: Any) -> Any:
        """Return what to add to a step's reward, given all of the task's signals by name.

        They may be numbers, or NumPy arrays or PyTorch tensors of one shape, and so is the answer.
        It is 0 for the baseline.

        Raises:
            ValueError: A signal is missing or unknown.
        """
        return self.payer.value(signals)

    @cached_property
    def payer(self) -> Bonus:
        if not self.signal_names:
            raise ValueError('the task has no signals: give it signals={"NAME": "what it means"}')
        return Bonus(self.program or NO_BONUS, self.signal_names)

    @cached_property
    def dir(self) -> Path:
        """An empty folder of its own: in the run's folder if there is one, or else temporary."""
        if self._folder is None:
            self._scratch = tempfile.TemporaryDirectory(prefix=f"rewardsmith-{self.name}-")
            return Path(self._scratch.name)
        path = self._folder / self.name
        if self.earlier_dir:  # from an attempt that was cut short, whose checkpoints would mislead
            spares = (path.with_name(f"{self.name}.attempt{number}") for number in count(1))
            path.rename(next(spare for spare in spares if not spare.exists()))
        path.mkdir(parents=True)
        return path

    @property
    def earlier_dir(self) -> Path | None:
        """What another attempt at this training left, until ``dir`` moves it aside."""
        path = self._folder and self._folder / self.name
        return path if path and path.exists() else None

    @property
    def is_worth_keeping(self) -> bool:
        """Whether it is a sound training of a test whose ``dir`` lasts: the place for a policy."""
        return self._folder is not None and self.name.startswith("test-") and not self.failed

    @property
    def period(self) -> int:
        """Generations from one refresh of ``rewards`` and ``settings`` to the next."""
        return self._period

    @property
    def reward_values(self) -> list[float]:
        """The current rewards, in the task's order."""
        return self._applied[-1][1][: len(self._reward_names)]

    @property
    def failed(self) -> bool:
        """Whether a score was not finite."""
        return not all(abs(score) < MAX_SCORE for score in self.scores if score is not None)

    @property
    def has_just_failed(self) -> bool:
        score = self.scores[-1]
        return score is not None and not abs(score) < MAX_SCORE

    def situation(self) -> str:
        """Say where the training stands, for an error's message."""
        rewards = dict(zip(self._reward_names, self.reward_values, strict=True))
        generation = min(self.generation, self.generations - 1)
        settings = f", settings {self._settings}" if self._settings else ""
        return f"seed {self.seed}, generation {generation}, rewards {rewards}{settings}"

    def report(
        self,
        score: float | None = None,
        mean: float | None = None,
        success: float | None = None,
        failure: float | None = None,
        diversity: float | None = None,
        metrics: Mapping[str, float] | None = None,
        terms: Mapping[str, float] | None = None,
    ) -> None:
        """End a generation, and refresh ``rewards`` and ``settings`` if a period ends with it.

        Args:
            score: The true measure, which must not depend on the rewards; None if it was not
                measured. One that is not finite fails the training.
            mean: The generation's average, in the units of ``score``.
            success: The share of its episodes that succeeded, from 0 to 1.
            failure: The share that failed, from 0 to 1.
            diversity: How varied the learner still is, from 0 to 1.
            metrics: Numbers to store with the run. The controller does not see them.
            terms: What each reward weighs, by its name: the unweighted totals of an episode,
                averaged over the episodes that gave ``score``. They save a search many trainings.

        Raises:
            ValueError: One is not a number, or all ``generations`` have been reported.
        """
        if self.generation == self.generations:
            raise ValueError(f"report() was called more than {self.generations} times")
        if metrics:
            self._metrics.append((self.generation, _numbers("metrics", metrics)))
        if terms is not None and (totals := _numbers("terms", terms)):
            if totals.keys().isdisjoint(self._reward_names):
                raise _checks.unknown("reward among the terms", min(totals), self._reward_names)
            self.terms.append((self.generation, list(map(totals.get, self._reward_names))))
        super().report(score, mean, success, failure, diversity)

    def follow(self, rows: Sequence[Sequence[float | None]]) -> None:
        for row in rows:
            self.scores.append(row[0])
            self.successes.append(row[2])
        if len(rows[0]) > TICKS + 1:
            stride = -(-self.generations // NATIVE_TERM_ROWS)
            for at in range(-self.generation % stride, len(rows), stride):
                self.terms.append(
                    (self.generation + at, list(map(_finite_or_none, rows[at][TICKS + 1 :])))
                )
        super().follow(rows)
        if self._watch:
            self._watch(self)

    def _refresh(self) -> None:
        if self.generation < self.generations:
            super()._refresh()
            values = [self._rewards[name] for name in self._reward_names]
            values += self._settings.values()
            self._applied.append((self.generation, values))
            self._answers.append(self.t)

    def branch(self, schedule: Schedule) -> Self:
        """Return a copy, with no ticks yet, whose new period begins under another schedule."""
        twin = copy.copy(self)
        twin._schedule, twin.ticks = schedule, 0
        twin.scores, twin.successes = self.scores.copy(), self.successes.copy()
        twin._metrics, twin.terms = self._metrics.copy(), self.terms.copy()
        twin._applied, twin._answers = self._applied.copy(), self._answers.copy()
        twin._rewards_read, twin._settings_read = {*self._rewards_read}, {*self._settings_read}
        if schedule != self._schedule:
            n_kept = len(self._applied) - (self._applied[-1][0] == self.generation)
            twin._applied, twin._answers = self._applied[:n_kept], self._answers[:n_kept]
            twin._period = schedule.period
            twin._refresh()
        return twin

    def record(self, objective: float | None) -> TrialResult:
        """Return what is kept. Generations that a failed trial never reached are unmeasured."""
        starts = [generation for generation, _ in self._applied]
        lengths = [end - start for start, end in pairwise([*starts, self.generations])]
        unreached = [None] * (self.generations - self.generation)
        scores, successes = self.scores + unreached, self.successes + unreached
        has_successes = any(share is not None for share in self.successes)
        return TrialResult(
            objective=_finite_or_none(objective),
            scores=list(map(_finite_or_none, scores)) if objective is None else scores,
            rewards=self._applied,
            successes=[_finite_or_none(x) or 0.0 for x in successes] if has_successes else [],
            mean_t=[
                math.fsum(map(float.__mul__, answers, lengths, strict=False)) / self.generations
                for answers in zip(*self._answers, strict=True)
            ],
            ticks=int(self.ticks),
            metrics=self._metrics,
            last_t=self._answers[-1],
            terms=self.terms,
            lack=self.lack,
            signals=self.payer.sample.rows() if self.program and self.payer.sample else [],
            read_once=objective is not None and self._was_read_once(),
        )

    def _was_read_once(self) -> bool:
        counts = len(self._rewards_read), len(self._settings_read)
        return any(0 < 2 * count <= len(self._applied) for count in counts)


def _numbers(kind: str, given: Mapping[str, float]) -> dict[str, float | None]:
    try:
        return {
            str(name): None if each is None else _finite_or_none(float(each))
            for name, each in given.items()
        }
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"{kind} must map names to numbers, not {_checks.brief(given)}") from error


def _finite_or_none(value: float | None) -> float | None:
    return value if value is not None and abs(value) < MAX_SCORE else None
