"""Ways in which a gain can turn out hollow. They change the advice, never the outcome."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from ._design import Outcome
from ._intervals import Interval, mean_interval, share_interval
from ._pairs import Pairs
from ._words import number, span

MIN_PERSISTENCE_SEEDS = 10
TOLERATED_SHARE = 0.1  # of seeds: a check on a rate holds once a loss of this much is ruled out
REFUTING_ALPHA = 0.1  # one side of it, so a rate that is no worse is refuted 1 time in 20 at most

type Status = Literal["holds", "refuted", "too little data", "not applicable"]


class Check(Struct, frozen=True):
    """It ``holds`` only on evidence for it, and is ``refuted`` only on evidence against."""

    status: Status
    detail: str


class Checks(Struct, frozen=True):
    transfer: Check
    clears: Check
    persistence: Check
    failures: Check = Check("not applicable", "the release that made this run had no such check")


def check_transfer(margin: Interval, outcome: Outcome) -> Check:
    detail = f"the margin on {margin.seeds} unseen seeds is {number(margin.estimate, '+')}"
    if margin.estimate < 0:
        return Check("refuted", detail)
    return Check("holds" if outcome.endswith("better") else "too little data", detail)


def check_clears(test: Pairs, margin: Interval, alpha: float) -> Check:
    if test.clears is None:
        return Check("not applicable", "the learner reports no successes")
    if margin.estimate <= 0:
        return Check("not applicable", "there is no gain to check")
    ours, theirs = test.clears
    detail = f"{sum(ours)} of {len(test)} trainings cleared, and {sum(theirs)} of the baseline's"
    return Check(_no_rarer(ours, theirs, alpha, alpha) if any(ours) else "refuted", detail)


def check_failures(test: Pairs, alpha: float) -> Check:
    ours, theirs = test.failures
    detail = f"{sum(ours)} of {len(test)} trainings failed, and {sum(theirs)} of the baseline's"
    return Check(_no_rarer(theirs, ours, alpha, REFUTING_ALPHA), detail)


def check_persistence(later: Pairs | None, alpha: float) -> Check:
    if later is None:
        return Check("not applicable", "no search selected this schedule")
    if len(later) < MIN_PERSISTENCE_SEEDS:
        return Check("too little data", f"it needs {MIN_PERSISTENCE_SEEDS} later search seeds")
    margin = mean_interval(later.margins, alpha)
    detail = f"{span(margin)} on {len(later)} search seeds drawn after its selection"
    if margin.low <= 0 <= margin.high:
        return Check("too little data", detail)
    return Check("holds" if margin.low > 0 else "refuted", detail)


def _no_rarer(
    first: Sequence[bool], second: Sequence[bool], alpha: float, refuting_alpha: float
) -> Status:
    """Check that an event is about as common on the first side as on the second, or more so.

    As in McNemar's exact test, only the seeds on which the two sides differ tell them apart.
    """
    pairs = list(zip(first, second, strict=True))
    gained, lost, count = pairs.count((True, False)), pairs.count((False, True)), len(pairs)
    if lost and share_interval(gained, gained + lost, refuting_alpha).high < 0.5:
        return "refuted"
    if gained and share_interval(gained, gained + lost, alpha).low > 0.5:
        return "holds"
    worst = share_interval(lost, count, alpha).high - share_interval(gained, count, alpha).low
    return "holds" if worst < TOLERATED_SHARE else "too little data"
