"""A run's report: what is read from its folder, and what is worked out from that."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rewardsmith import _files
from rewardsmith.runs import PAGE, Result, Run

from ._rerun import Rerun
from ._tables import Row, make_tables
from ._words import score_name, seeds_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Report:
    """A stored run as it stands now, whether it is finished, interrupted or still going.

    Attributes:
        result: That of the last stage that ended, if any has.

    Raises:
        ValueError: There is no run there, or its file is damaged.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        with Run(path) as run:
            self.path, self.settings, self.stages = run.path, run.settings, run.stages
            self.is_finished = run.is_finished
            self.result = run.result() if run.conclusions else None
            self.stats, self.seconds = run.stats, run.seconds
            self.n_trainings = (
                self.result.trainings
                if self.result and self.is_finished
                else sum(1 for _ in run.bodies("trainings"))
            )

    @cached_property
    def tables(self) -> dict[str, list[Row]]:
        """The rows behind the charts: learning, clears, differences, schedule and search."""
        return make_tables(self.stats, self.result)

    def write(self, path: str | os.PathLike[str] | None = None) -> Path:
        """Write the page, to ``report.html`` in the run's folder unless told where."""
        from ._page import render

        file = self.path / PAGE if path is None else Path(path)
        _files.replace(file, render(self).encode(errors="replace"))  # a path may not be Unicode
        return file

    def figure(self) -> "Figure":
        """Return the main chart, the learning curves, to save or restyle with Matplotlib."""
        from ._charts import learning_figure

        result = self._concluded()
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
            raise ValueError("the run has not picked a controller yet")
        return self.result
