"""Progress on standard error: one live line on a terminal, and plain lines when piped."""

import time
from collections.abc import Sequence
from datetime import timedelta
from itertools import count
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

from rewardsmith.evidence import number
from rewardsmith.execution import BASELINE, Finished
from rewardsmith.search import Observer, Plan
from rewardsmith.tasks import BaseTask, Trial

LIVE_SECONDS = 0.1  # between updates
FIRST_LINE_SECONDS = 2.0  # early, so that a log soon shows how long the run will take
LINE_SECONDS = 10.0
SLOW_SECONDS = 1.0  # trainings that end less often than this each get a line
ERRORS_SHOWN = 5
BAR_WIDTHS = 4, 30
TEXT_WIDTH = 70  # of the live line without its bar, on the longest run


def tick_rate(n_ticks: int, seconds: float) -> str:
    """Write ticks a second, for a kernel's hundreds of millions or a simulator's hundreds."""
    rate = n_ticks / seconds
    if rate >= 1e7:
        return f"{rate / 1e6:,.0f} M"
    return f"{rate / 1e6:.1f} M" if rate >= 1e6 else f"{rate:,.0f}"


class Display(Observer):
    """Shows the phase, the time left, and each slow training. Use it in a ``with`` block."""

    def __init__(self, total: int = 0, unit: str = "trainings") -> None:
        self._better = max
        self._best: float | None = None
        self._total = total
        self._unit = unit
        self.n_done = 0
        self._n_recalled = 0
        self._errors = count(1)
        self.n_ticks = 0
        self.seconds = 0.0
        self._console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
        self._is_live = self._console.is_interactive
        self._next_update = 0.0 if self._is_live else FIRST_LINE_SECONDS
        narrowest, widest = BAR_WIDTHS
        self._bar = Progress(
            SpinnerColumn("line"),  # it turns through a long training, when nothing else moves
            TextColumn("{task.description:<11}", style="bold"),
            BarColumn(min(max(self._console.width - TEXT_WIDTH, narrowest), widest)),
            TextColumn("{task.fields[status]}"),
            console=self._console,
            transient=True,
            redirect_stdout=False,
        )
        self._line = self._bar.add_task("starting", total=None, status="")

    def __enter__(self) -> Self:
        if self._is_live:
            self._bar.start()
        self._start = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = time.perf_counter() - self._start
        if self._is_live:
            self._bar.stop()

    def began(self, task: BaseTask) -> None:
        self._better = max if task.sign > 0 else min

    def planned(self, plans: Sequence[Plan]) -> None:
        self._total = sum(plan.trainings for plan in plans)

    def trained(self, finished: Finished, recalled: bool) -> None:
        self.n_done += len(finished)
        # The check of the score, whose candidate is negative, may inflate one.
        found = [self._best, *(x.objective for job, x in finished if job.candidate >= BASELINE)]
        self._best = self._better((each for each in found if each is not None), default=None)
        if recalled:
            self._n_recalled += len(finished)
            return
        for job, result in finished:
            self.n_ticks += result.ticks
            if result.error and (n_errors := next(self._errors)) <= ERRORS_SHOWN:
                shown = result.error if n_errors == 1 else result.error.splitlines()[-1]
                self._console.print(
                    f"warning: {job.name} raised twice, and counts as failed\n{shown}"
                )
        elapsed = time.perf_counter() - self._start
        if elapsed > SLOW_SECONDS * (self.n_done - self._n_recalled):
            self._list(finished, elapsed)
        self._show(finished[-1][0].phase)

    def _list(self, finished: Finished, elapsed: float) -> None:
        best = "" if self._best is None else f", best so far {number(self._best)}"
        for job, result in finished:
            who = "baseline" if job.candidate == BASELINE else "candidate"
            scored = "failed" if result.objective is None else f"scored {number(result.objective)}"
            self._console.print(f"{job.name}: {who} {scored}{best}; {self._status(elapsed)}")
        if not self._is_live:
            self._next_update = elapsed + LINE_SECONDS

    def _status(self, elapsed: float) -> str:
        left = elapsed * (self._total - self.n_done) / (self.n_done - self._n_recalled)
        return (
            f"{self.n_done:,}/{self._total:,} {self._unit}, {timedelta(seconds=round(left))} left"
        )

    def watch(self, trial: Trial) -> None:
        """Follow a single training."""
        self.n_done, self.n_ticks = trial.generation, trial.ticks
        self._show("training")

    def _show(self, phase: str) -> None:
        elapsed = time.perf_counter() - self._start
        if elapsed < self._next_update:
            return
        self._next_update = elapsed + (LIVE_SECONDS if self._is_live else LINE_SECONDS)
        status = self._status(elapsed)
        if self.n_ticks:
            status += f", {tick_rate(self.n_ticks, elapsed)} ticks/s"
        if self._is_live:
            self._bar.update(
                self._line,
                description=phase,
                completed=self.n_done,
                total=self._total,
                status=status,
            )
        else:
            self._console.print(f"{phase}: {status}")
