"""What ``evolve`` and ``resume`` return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from rewardsmith.evidence import Verdict
from rewardsmith.search import Conclusion, MetaGenStats
from rewardsmith.trial import Controller, Table

from ._export import mean_table
from ._findings import ignored_seed
from ._format import Entry, Settings
from ._sides import Sides


@dataclass(frozen=True)
class Result:
    """A finished run.

    Attributes:
        verdict: On the controller; None for a smoke run, which tests nothing.
        constants: The controller's average over its validation trainings, as plain rewards.
            After a search for constants, they are what the verdict is on.
        stats: One for each meta-generation.
        trainings: What the whole run spent, as are ``ticks`` and ``seconds``.
        path: The run's folder, if it has one.
        sides: The controller's and the baseline's trainings on each test seed.
        table: The controller's mean rewards by generation. The verdict covers it only if the
            search was for constants or a timetable.
        ignored_seed: Whether the learner was found not to follow its seed.
    """

    verdict: Verdict | None
    controller: Controller = field(repr=False)
    constants: dict[str, float]
    stats: list[MetaGenStats] = field(repr=False)
    trainings: int
    ticks: int
    seconds: float
    settings: Settings = field(repr=False)
    path: Path | None
    sides: Sides = field(repr=False)
    table: Table = field(repr=False)
    ignored_seed: bool

    @classmethod
    def of(
        cls,
        end: Conclusion,
        stats: list[MetaGenStats],
        seconds: float,
        settings: Settings,
        path: Path | None,
        entries: Sequence[Entry],
    ) -> Self:
        found = end.verdict, end.controller, end.constants
        costs = end.trainings, end.ticks, seconds
        shown = Sides.among(entries, end), mean_table(settings.task, end, entries)
        return cls(*found, stats, *costs, settings, path, *shown, ignored_seed(entries))

    def _repr_html_(self) -> str:
        from rewardsmith.report import result_html  # the one import against the layers' order

        return result_html(self)

    @property
    def constants_by_kind(self) -> dict[str, dict[str, float]]:
        """``constants`` under ``"rewards"`` and, if the task has any, ``"settings"``."""
        kinds: dict[str, dict[str, float]] = {}
        for name, reward in self.settings.task.rewards.items():
            kind = "settings" if reward.is_setting else "rewards"
            kinds.setdefault(kind, {})[name] = self.constants[name]
        return kinds

    @property
    def notes(self) -> list[str]:
        """What a reader of the result should know."""
        notes = [
            f"The reward {name} is a plain 0, so it stayed 0. Give it a range to search it: "
            "Reward(0, low=..., high=...)."
            for name, reward in self.settings.task.rewards.items()
            if reward.value == 0 and reward.low is None
        ]
        if self.ignored_seed:
            notes.append(
                "The learner does not follow its seed: the same training, run twice, scored "
                "differently. So it is treated as deterministic=False. The verdict stands, but "
                "the run cannot be repeated, and verify works from the stored scores."
            )
        if self.verdict is None:
            notes.append(
                "A smoke run is not evidence: the best of 6 controllers on one seed beats the "
                "baseline 6 times in 7 by luck alone. The quick preset ends in a verdict."
            )
        return notes
