"""What a run's pilot trainings show: whether the learner follows its seed."""

from collections.abc import Iterable

from rewardsmith.trial import Training

from ._format import Entry

PILOT = "pilot"


def ignored_seed(entries: Iterable[Entry]) -> bool:
    """Whether two pilot trainings on one seed scored differently. A time-out shows nothing."""
    first: dict[int, Training] = {}
    return any(
        first.setdefault(each.seed, each.training).scores != each.training.scores
        for each in entries
        if each.phase == PILOT and not each.training.timed_out
    )
