"""What ``evolve`` and ``resume`` return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from rewardsmith.evidence import Verdict
from rewardsmith.schedules import Schedule, Table
from rewardsmith.search import Conclusion, MetaGenStats, ignored_seed, standing_among

from ._export import mean_table
from ._format import Edit, Entry, Settings
from ._notes import notes_on
from ._paired_results import PairedResults


@dataclass(frozen=True)
class Result:
    """A finished run.

    Attributes:
        verdict: On the answer; None for a smoke run, which tests nothing.
        controller: The answer, recommended or not: constants, a table or a ``Controller``.
        constants: The answer if it is plain numbers, and otherwise its average, which is untested.
        search: The search that found it.
        stats: One for each meta-generation.
        trainings: What the whole run spent, as are ``ticks`` and ``seconds``.
        path: The run's folder, if it has one.
        sides: The answer's and the baseline's trainings on each test seed.
        table: The answer's rewards by generation. Of a controller, their untested mean.
        ignored_seed: Whether the learner was found not to follow its seed.
        notes: What a reader of the result should know.
    """

    verdict: Verdict | None
    controller: Schedule = field(repr=False)
    constants: dict[str, float]
    search: str
    stats: list[MetaGenStats] = field(repr=False)
    trainings: int
    ticks: int
    seconds: float
    settings: Settings = field(repr=False)
    path: Path | None
    sides: PairedResults = field(repr=False)
    table: Table = field(repr=False)
    ignored_seed: bool
    notes: list[str] = field(repr=False)

    @classmethod
    def of(
        cls,
        conclusions: Sequence[Conclusion],
        stats: list[MetaGenStats],
        seconds: float,
        settings: Settings,
        path: Path | None,
        pilots: Sequence[Entry],
        shown: Sequence[Entry],
        edits: Sequence[Edit] = (),
    ) -> Self:
        answer, last = standing_among(conclusions), conclusions[-1]
        assert answer is not None
        is_unseeded = ignored_seed((x.candidate, x.seed, x.training) for x in pilots)
        return cls(
            verdict=answer.verdict,
            controller=answer.controller,
            constants=answer.constants,
            search=answer.search,
            stats=stats,
            trainings=last.trainings,
            ticks=last.ticks,
            seconds=seconds,
            settings=settings,
            path=path,
            sides=PairedResults.among(shown, answer),
            table=mean_table(settings.task, answer, shown),
            ignored_seed=is_unseeded,
            notes=list(notes_on(settings, last, pilots, edits, is_unseeded)),
        )

    def _repr_html_(self) -> str:
        from rewardsmith.report import result_html  # the one import against the layers' order

        return result_html(self)

    @property
    def edits(self) -> dict[str, float]:
        """The rewards and settings to change. It is empty unless constants are recommended."""
        if not (self.verdict and self.verdict.recommended and self.controller.is_constant):
            return {}
        rewards = self.settings.task.rewards
        return {name: x for name, x in self.constants.items() if x != rewards[name].value}

    @property
    def constants_by_kind(self) -> dict[str, dict[str, float]]:
        """``constants`` under ``"rewards"`` and, if the task has any, ``"settings"``."""
        kinds: dict[str, dict[str, float]] = {}
        for name, reward in self.settings.task.rewards.items():
            kind = "settings" if reward.is_setting else "rewards"
            kinds.setdefault(kind, {})[name] = self.constants[name]
        return kinds
