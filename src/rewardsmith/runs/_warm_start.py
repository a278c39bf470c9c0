"""Reading what earlier runs can teach a new one."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from statistics import fmean

from rewardsmith._files import PathLike
from rewardsmith.schedules import Program
from rewardsmith.search import EarlierTraining
from rewardsmith.tasks import BaseTask, TaskSpec, TrialResult

from ._format import Entry
from ._reader import Run

type WarmStart = PathLike | Sequence[PathLike] | None

MAX_TRAININGS = 240  # in all, since the surrogate must keep room for the new run's
MAX_REPEATS = 8  # of one candidate, whose test would otherwise crowd out the search
MAX_TERM_ROWS = 12


def paths_of(given: WarmStart) -> list[PathLike]:
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())


def read_warm_start(task: BaseTask, given: WarmStart) -> list[EarlierTraining]:
    """Return the latest trainings of each run. A reward that a run lacks counts as hand-tuned.

    Raises:
        ValueError: A folder holds no run, or one that has nothing to say about this task.
    """
    paths = paths_of(given)
    earlier: list[EarlierTraining] = []
    for number, path in enumerate(paths):
        with Run(path) as run:
            spec = run.settings.task
            if spec.rewards.keys().isdisjoint(task.rewards):
                raise ValueError(f"the run in {path} has none of this task's rewards")
            if spec.direction != task.direction:
                raise ValueError(f"the run in {path} has the direction {spec.direction!r}")
            if task.guards.keys() - spec.guards.keys():
                raise ValueError(f"the run in {path} did not measure all of this task's guards")
            latest = deque(varied_trainings(run), maxlen=MAX_TRAININGS // len(paths))
        earlier += (_translated(number, entry, spec, task) for entry in latest)
    return earlier


def varied_trainings(run: Run) -> Iterator[Entry]:
    """Yield a run's trainings, but only the first few of each candidate in each phase.

    Those under a program are left out, because their scores are not those of their rewards.
    """
    programs = {at for at, each in run.candidates() if isinstance(each.schedule, Program)}
    counts: dict[tuple[str, int], int] = {}
    for _, entry in run.trainings():
        key = entry.phase, entry.candidate
        counts[key] = counts.get(key, 0) + 1
        is_wanted = counts[key] <= MAX_REPEATS or key == ("search", 0)
        if is_wanted and entry.candidate not in programs:
            yield entry


def mean_rewards(spec: TaskSpec, result: TrialResult) -> dict[str, float]:
    """Return the rewards that a training had, averaged over its refreshes."""
    columns = zip(*(values for _, values in result.rewards), strict=True)
    return dict(
        zip(spec.rewards, (x[0] if len({*x}) == 1 else fmean(x) for x in columns), strict=True)
    )


def _translated(number: int, entry: Entry, spec: TaskSpec, task: BaseTask) -> EarlierTraining:
    old = entry.training
    rows = [row for row in old.terms if old.scores[row[0]] is not None]
    rows = rows[:: -(-len(rows) // MAX_TERM_ROWS) or 1]
    named = (dict(zip(spec.rewards, totals, strict=False)) for _, totals in rows)
    terms = [(at, list(map(row.get, task.rewards))) for at, row in enumerate(named)]
    scores = [old.scores[generation] for generation, _ in rows]
    result = TrialResult(old.objective, scores, [], terms=terms, guards=old.guards)
    return EarlierTraining(number, entry.seed, mean_rewards(spec, old), result)
