"""Three ways in which a gain can turn out hollow. They change the advice, never the outcome."""

from typing import Literal

from msgspec import Struct

from ._intervals import Interval, mean_interval, share_interval
from ._pairs import Pairs
from ._words import number, span

MIN_PERSISTENCE_SEEDS = 10


class Check(Struct, frozen=True):
    status: Literal["holds", "refuted", "too little data", "not applicable"]
    detail: str


class Checks(Struct, frozen=True):
    transfer: Check
    clears: Check
    persistence: Check


def check_transfer(margin: Interval, enough: bool) -> Check:
    detail = f"the margin on {margin.seeds} unseen seeds is {number(margin.estimate, '+')}"
    if margin.estimate < 0:
        return Check("refuted", detail)
    return Check("holds" if enough else "too little data", detail)


def check_clears(test: Pairs, margin: Interval, alpha: float, enough: bool) -> Check:
    if test.clears is None:
        return Check("not applicable", "the learner reports no successes")
    if margin.estimate <= 0:
        return Check("not applicable", "there is no gain to check")
    ours, theirs = test.clears
    detail = f"{sum(ours)} of {len(test)} trainings cleared, and {sum(theirs)} of the baseline's"
    # McNemar's exact test: only the seeds on which the two sides differ tell them apart.
    won = [mine for mine, other in zip(ours, theirs, strict=True) if mine != other]
    if not any(ours) or (won and share_interval(sum(won), len(won), alpha).high < 0.5):
        return Check("refuted", detail)
    return Check("holds" if enough else "too little data", detail)


def check_persistence(later: Pairs | None, alpha: float) -> Check:
    if later is None:
        return Check("not applicable", "no search selected this schedule")
    if len(later) < MIN_PERSISTENCE_SEEDS:
        return Check("too little data", f"it needs {MIN_PERSISTENCE_SEEDS} later search seeds")
    margin = mean_interval(later.margins, alpha)
    detail = f"{span(margin)} on {len(later)} search seeds drawn after its selection"
    return Check("refuted" if margin.high < 0 else "holds", detail)
