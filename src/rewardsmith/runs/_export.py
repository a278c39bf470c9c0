"""A run's controller as a plain table of rewards by generation."""

from collections.abc import Sequence
from statistics import fmean

from rewardsmith.schedules import Program, Table
from rewardsmith.search import Conclusion
from rewardsmith.tasks import TaskSpec

from ._format import Entry

TABLE_NOTE = (
    "The controller's mean rewards by generation, over its {phase} trainings (n = {count}). "
    "The verdict does not cover this table; `rewardsmith compare` can test it."
)
EXACT_NOTE = "The rewards by generation, exactly as the run picked them."
PROGRAM_NOTE = "The usual rewards only. The run's answer adds {!r} to them."


def mean_table(task: TaskSpec, end: Conclusion, entries: Sequence[Entry]) -> Table:
    """Return the rewards that the answer set, averaged over its trainings if they differ."""
    if isinstance(end.controller, Program):
        return Table({0: end.constants}, PROGRAM_NOTE.format(end.controller))
    if end.controller.score_scale() is None:
        return Table(dict(enumerate(end.controller.by_generation(task.generations))), EXACT_NOTE)
    phase = next(x.phase for x in entries if x.candidate == end.candidate)
    own = [x.training for x in entries if (x.phase, x.candidate) == (phase, end.candidate)]
    own = [each for each in own if each.objective is not None] or own
    means = {}
    for refreshes in zip(*(each.rewards for each in own), strict=False):  # failures end early
        columns = zip(*(values for _, values in refreshes), strict=True)
        means[refreshes[0][0]] = dict(zip(task.rewards, map(_mean, columns), strict=True))
    rows: dict[int, dict[str, float]] = {}
    for generation in range(task.generations):
        rows[generation] = means.get(generation) or rows[generation - 1]
    return Table(rows, TABLE_NOTE.format(count=len(own), phase=phase))


def _mean(values: Sequence[float]) -> float:
    """Return the mean, which rounding may not carry out of a reward's range."""
    return min(max(fmean(values), min(values)), max(values))
