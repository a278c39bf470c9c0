"""What a run's trainings show beside its verdict: a plain table, and whether seeds are followed."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from rewardsmith.search import Conclusion
from rewardsmith.trial import Table, TaskSpec, Training

from ._format import Entry

PILOT = "pilot"
TABLE_NOTE = (
    "The controller's mean rewards by generation, over its {phase} trainings (n = {count}). "
    "The verdict does not cover this table; `rewardsmith compare` can test it."
)


def mean_table(task: TaskSpec, end: Conclusion, entries: Iterable[Entry]) -> Table:
    """Return the rewards that the chosen controller set, averaged over its validation trainings."""
    phase = "validation" if end.verdict else "search"  # a smoke run validates nothing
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


def ignored_seed(entries: Iterable[Entry]) -> bool:
    """Whether two pilot trainings on one seed scored differently. A time-out shows nothing."""
    first: dict[int, Training] = {}
    return any(
        first.setdefault(each.seed, each.training).scores != each.training.scores
        for each in entries
        if each.phase == PILOT and not each.training.timed_out
    )
