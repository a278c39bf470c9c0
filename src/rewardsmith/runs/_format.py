"""The records of a run, in format 2 (see docs/reference/formats.md)."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, Self

import msgspec

from rewardsmith.schedules import AnySchedule
from rewardsmith.search import SEARCH_VERSION, EarlierTraining
from rewardsmith.tasks import BaseTask, TaskSpec, TrialResult

from ._model import Model

CONTROLLER = "controller.json"


class Settings(msgspec.Struct, frozen=True):
    task: TaskSpec
    seed: int
    preset: str | None
    search_version: int
    release: str  # of rewardsmith, for the reader: it is the versions that are compared
    search: str = "neat"
    given: AnySchedule | None = None  # the schedule of a run that only compares
    width: int | None = None  # as it was asked for
    warm_start: list[EarlierTraining] = []
    model: Model | None = None

    @classmethod
    def of(cls, task: BaseTask, seed: int, preset: str | None = None, **others: Any) -> Self:
        return cls(task.spec(), seed, preset, SEARCH_VERSION, version("rewardsmith"), **others)

    @property
    def versions(self) -> dict[str, int]:
        return self.task.versions | {"search": self.search_version}

    def other_version(self, current: Mapping[str, int]) -> str | None:
        """Say which of these parts the run had another version of. One unnamed was at its first."""
        for part, number in current.items():
            if self.versions.get(part, 1) != number:
                return (
                    f"made with {part} version {self.versions.get(part, 1)} (rewardsmith "
                    f"{self.release}), and this is {part} version {number}"
                )
        return None

    def check_versions(self, current: Mapping[str, int]) -> None:
        if difference := self.other_version({**current, "search": SEARCH_VERSION}):
            raise ValueError(
                f"the run was {difference}, which gives other bytes. "
                "It can be read, but only that release can resume or verify it."
            )

    def check_task(self, task: BaseTask) -> None:
        """Refuse a task that is not the one that the run began with."""
        ours, theirs = (
            msgspec.json.decode(msgspec.json.encode(x))
            | {"deterministic": x.deterministic, "check_score": x.checks_score, "code": None}
            | {"guards": list(x.guards.items()), "gamma": x.gamma}
            | {"signals": list(x.signals if self.task.signals else ())}
            for x in (task.spec(), self.task)
        )
        for fields in (ours, theirs):
            rewards = [[name, sorted(each.items())] for name, each in fields["rewards"].items()]
            fields |= fields.pop("options") | {"rewards": rewards}
            for free in ("source", "setup", "checks_score"):
                fields.pop(free, None)
        while theirs["rewards"][:1] == ours["rewards"][:1] != []:  # show from the first difference
            del theirs["rewards"][0], ours["rewards"][0]
        for name in theirs:
            if not _agrees(theirs[name], ours.get(name)):
                raise ValueError(
                    f"the task has changed since the run began: its {name} was "
                    f"{theirs[name]!r:.200} and is now {ours.get(name)!r:.200}. Change it back, "
                    "or start a new run with this one as its warm start"
                )


def _agrees(stored: object, current: object) -> bool:
    """Compare JSON values. A setting that was added after the run was stored is no change."""
    if isinstance(stored, dict) and isinstance(current, dict):
        return all(_agrees(value, current.get(key)) for key, value in stored.items())
    return stored == current


class Candidate(msgspec.Struct, frozen=True):
    """A schedule that a search proposed, and when."""

    meta_gen: int
    schedule: AnySchedule


class Entry(msgspec.Struct, frozen=True, gc=False):
    """A training and what it was for.

    Candidate 0 is the baseline, -1 a schedule's average, and -2 the pilot's scaled rewards.
    """

    phase: str
    candidate: int
    seed: int
    training: TrialResult


class Edit(msgspec.Struct, frozen=True):
    """The user's code as it was after an edit, and how many trainings had come before."""

    trainings: int
    code: dict[str, str]


class Handout(msgspec.Struct, frozen=True):
    """A training that a ``Study`` has handed out, under its number.

    Attributes:
        first: When it first went out, in Unix time.
        since: When it last did; None if it has failed, and waits for another try.
    """

    phase: str
    candidate: int
    schedule: AnySchedule
    seed: int
    first: float
    since: float | None
    has_failed: bool = False
