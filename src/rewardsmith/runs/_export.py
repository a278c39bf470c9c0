"""A run's controller as a plain table of rewards by generation."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from rewardsmith.search import Conclusion
from rewardsmith.trial import Controller, Table, TaskSpec

from ._format import Entry

TABLE_NOTE = (
    "The controller's mean rewards by generation, over its {phase} trainings (n = {count}). "
    "The verdict does not cover this table; `rewardsmith compare` can test it."
)
TIMETABLE_NOTE = "The rewards by generation, exactly as the run picked them."


def mean_table(task: TaskSpec, end: Conclusion, entries: Iterable[Entry]) -> Table:
    """Return the rewards that the chosen controller set, averaged over its validation trainings."""
    if end.controller.timetable:
        return _by_generation(task, _timetable_rows(end.controller), TIMETABLE_NOTE)
    phase = "validation" if end.verdict else "search"  # a smoke run validates nothing
    own = [x.training for x in entries if (x.phase, x.candidate) == (phase, end.candidate)]
    own = [each for each in own if each.objective is not None] or own
    means = {}
    for refreshes in zip(*(each.rewards for each in own), strict=False):  # failures end early
        columns = zip(*(values for _, values in refreshes), strict=True)
        means[refreshes[0][0]] = dict(zip(task.rewards, map(_mean, columns), strict=True))
    return _by_generation(task, means, TABLE_NOTE.format(count=len(own), phase=phase))


def _timetable_rows(controller: Controller) -> dict[int, dict[str, float]]:
    """Return the rewards of a controller's timetable, by the generation from which they hold."""
    rows = enumerate(controller.timetable)
    return {at * controller.period: controller.rewards_at(list(row)) for at, row in rows}


def _by_generation(task: TaskSpec, changes: Mapping[int, dict[str, float]], note: str) -> Table:
    rows: dict[int, dict[str, float]] = {}
    for generation in range(task.generations):
        rows[generation] = changes.get(generation) or rows[generation - 1]
    return Table(rows, note)


def _mean(values: Sequence[float]) -> float:
    """Return the mean, which rounding may not carry out of a reward's range."""
    return min(max(fmean(values), min(values)), max(values))
