"""A run's report: what is read from its folder, and what is worked out from that."""

import os
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from rewardsmith import _files
from rewardsmith.runs import PAGE, Diagnosis, Result, Run, Survey
from rewardsmith.schedules import Program

from . import _effects, _tables
from ._rerun import Rerun
from ._tables import Row
from ._words import score_name, seeds_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report:
    """A stored run as it stands now, whether it is finished, interrupted or still going.

    Attributes:
        result: That of the last stage that ended, if any has.
        best: The training with the best objective so far, which is partly luck.

    Raises:
        ValueError: There is no run there, or its file is damaged.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        with Run(path) as run:
            self.path, self.settings, self.stages = run.path, run.settings, run.stages
            self.is_finished = run.is_finished
            self.result = run.result() if run.conclusions else None
            self.stats, self.seconds = run.stats, run.seconds
            self.exchanges = run.exchanges()
            self.has_programs = bool(self.exchanges) or any(
                isinstance(each.schedule, Program) for _, each in islice(run.candidates(), 1)
            )
            survey = Survey(run)
            self.n_trainings = len(survey.briefs)
            self.is_sampled = self.n_trainings > _effects.MAX_TRAININGS
            self._briefs, self._baselines = survey.briefs, survey.baselines()
            self._sample = survey.sample(_effects.MAX_TRAININGS)
            self.best = survey.best()

    @cached_property
    def effects(self) -> list[_effects.Effect]:
        """What each reward does to the objective, by the search's model; the largest first."""
        if self.has_programs:  # which all have the same rewards
            return []
        held = self.result.changes if self.result else {}
        return _effects.effects_of(self.settings.task, self._sample, held)

    @cached_property
    def diagnosis(self) -> Diagnosis | None:
        """That of the run's trainings on the hand-tuned rewards, if they logged terms."""
        return Diagnosis.of(self.settings.task, self._baselines)

    @cached_property
    def baseline_mean(self) -> float | None:
        """The hand-tuned rewards' objective so far."""
        found = [each.objective for each in self._baselines if each.objective is not None]
        return fmean(found) if found else None

    @cached_property
    def tables(self) -> dict[str, list[Row]]:
        """The rows behind the charts, by name."""
        spec = self.settings.task
        return _tables.make_tables(self.stats, self.result) | {
            "trainings": list(_tables.trainings(self._briefs, spec)),
            "importance": list(_tables.importance(self.effects)),
            "response": list(_tables.response(self.effects, spec)),
            "shares": list(_tables.shares(self.diagnosis)) if self.diagnosis else [],
        }

    def write(self, path: str | os.PathLike[str] | None = None) -> Path:
        """Write the page, to ``report.html`` in the run's folder unless told where."""
        from ._page import render

        return _written(self.path / PAGE if path is None else Path(path), render(self))

    def figure(self) -> Figure:
        """Return the main chart, the learning curves, to save or restyle with Matplotlib."""
        from ._charts import learning_figure

        if not (result := self._concluded()).sides.seeds:
            raise ValueError("the run has no learning curves: it found no change worth testing")
        title = f"{score_name(self.settings.task)}: {seeds_name(result)}"
        return learning_figure(self.tables["learning"], title)

    @cached_property
    def rerun(self) -> Rerun:
        """The run's task and median seed, for training both sides again."""
        return Rerun(self._concluded())

    @property
    def replays(self) -> dict[str, Any]:
        """The controller's and the baseline's best runners on the median seed.

        Raises:
            ValueError: The run cannot be replayed; the message says why.
        """
        return self.rerun.replays

    def write_gif(self, path: str | os.PathLike[str], *, speed: int = 1, zoom: int = 1) -> None:
        """Write the replays side by side. Two runners that clear look alike, so it says when."""
        captioned = {}
        for side, replay in self.replays.items():
            first = self.rerun.first_clear(side)
            captioned[side if first is None else f"{side} (first clear: gen {first})"] = replay
        self.rerun.task.write_gif(Path(path), captioned, speed, zoom)

    def _concluded(self) -> Result:
        if self.result is None:
            raise ValueError("the run has not reached an answer yet")
        return self.result


def write_diagnosis(diagnosis: Diagnosis, file: Path) -> Path:
    from ._page import render_diagnosis

    return _written(file, render_diagnosis(diagnosis, "diagnosis.html"))


def _written(file: Path, page: str) -> Path:
    _files.replace(file, page.encode(errors="replace"))  # a path in it may not be Unicode
    return file
