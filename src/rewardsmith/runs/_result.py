"""What ``evolve`` and ``resume`` return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from rewardsmith.evidence import Pairs, Verdict
from rewardsmith.execution import job_name
from rewardsmith.schedules import Program, Schedule, Table
from rewardsmith.search import Conclusion, MetaGenStats, ignored_seed, standing_among

from ._edits import changes_in
from ._export import mean_table
from ._folder import TRIALS
from ._format import Edit, Entry, Settings
from ._notes import notes_on
from ._paired_results import PairedResults


@dataclass(frozen=True)
class Result:
    """A finished run.

    Attributes:
        verdict: On the answer; None for a smoke run, which tests nothing.
        controller: The answer, recommended or not: constants, a table, a ``Controller`` or a
            ``Program``.
        constants: The answer if it is plain numbers, and otherwise its average, which is untested.
        search: The search that found it.
        stats: One for each meta-generation.
        trainings: What the whole run spent, as are ``ticks`` and ``seconds``.
        path: The run's folder, if it has one.
        sides: The answer's and the baseline's trainings on each test seed.
        table: The answer's rewards by generation. Of a controller, their untested mean.
        ignored_seed: Whether the learner was found not to follow its seed.
        best_dir: The folder of the answer's best test training, if the learner wrote files there.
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
    best_dir: Path | None = field(repr=False)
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
            best_dir=path and _best_dir(path, settings, answer, shown),
            notes=list(notes_on(settings, answer, last, pilots, edits, is_unseeded)),
        )

    def _repr_html_(self) -> str:
        from rewardsmith.report import result_html  # the one import against the layers' order

        return result_html(self)

    @property
    def pairs(self) -> Pairs:
        """``sides``, with each seed's objectives and margin as the verdict counted them."""
        sign = 1 if self.settings.task.direction == "max" else -1
        return Pairs(self.sides.controller, self.sides.baseline, sign)

    @property
    def changes(self) -> dict[str, float]:
        """What a constant answer changes, recommended or not, the furthest moved first."""
        return changes_in(self.settings.task, self.constants) if self.controller.is_constant else {}

    @property
    def edits(self) -> dict[str, float]:
        """The rewards and settings to change. It is empty unless constants are recommended."""
        return self.changes if self.verdict and self.verdict.recommended else {}

    @property
    def program(self) -> Program | None:
        """The answer, recommended or not, if it is a program."""
        return self.controller if isinstance(self.controller, Program) else None

    @property
    def constants_by_kind(self) -> dict[str, dict[str, float]]:
        """``constants`` under ``"rewards"`` and, if the task has any, ``"settings"``."""
        kinds: dict[str, dict[str, float]] = {}
        for name, reward in self.settings.task.rewards.items():
            kind = "settings" if reward.is_setting else "rewards"
            kinds.setdefault(kind, {})[name] = self.constants[name]
        return kinds


def _best_dir(
    run: Path, settings: Settings, end: Conclusion, shown: Sequence[Entry]
) -> Path | None:
    sign = 1 if settings.task.direction == "max" else -1
    tested = [
        (sign * each.training.objective, job_name(each.phase, number))
        for number, each in enumerate(shown, end.first_shown)
        if (each.phase, each.candidate) == ("test", end.candidate)
        and each.training.objective is not None
    ]
    return folder if tested and (folder := run / TRIALS / max(tested)[1]).is_dir() else None
