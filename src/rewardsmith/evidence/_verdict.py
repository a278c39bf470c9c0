"""The verdict on a schedule, from its test against the baseline."""

from statistics import fmean
from typing import Literal

from msgspec import Struct, structs

from ._checks import Checks, check_clears, check_persistence, check_transfer
from ._intervals import Interval, mean_interval, share_interval
from ._pairs import Pairs, n_failures
from ._words import number

ALPHA = 0.05

# A schedule that collapses on a tenth of the seeds shows no collapse in 0.9 ** n of its tests, and
# no interval can allow for what it never saw. At 40 seeds that is 1.5%.
MIN_SEEDS = 40

Outcome = Literal["better", "worse", "inconclusive"]


class Verdict(Struct, frozen=True, kw_only=True):
    """Whether a schedule beats the hand-tuned rewards on seeds that played no part in choosing it.

    Attributes:
        margin: The mean paired gain in the objective. It is positive when the schedule is better,
            also where the objective is minimised.
        low: With ``high``, the margin's 1 - ``alpha`` interval.
        look: Which of its run's verdicts this is, from 1. Each halves ``alpha``.
        won: The share of seeds on which the schedule did better; ``tied``, exactly as well.
        clears: The share of the schedule's trainings with any success, if the learner reports it.
        failures: The share of its trainings that failed.
        against_constants: A controller's margin over its own average, held constant.
        rewards_mattered: False if no change of the rewards changed any result.
    """

    outcome: Outcome
    margin: float
    low: float
    high: float
    seeds: int
    alpha: float
    look: int
    won: float
    tied: float
    mean: float
    baseline_mean: float
    clears: Interval | None
    baseline_clears: Interval | None
    failures: float
    baseline_failures: float
    checks: Checks
    against_constants: Interval | None
    rewards_mattered: bool
    recommended: bool
    advice: str


def reach_verdict(
    test: Pairs,
    *,
    remedy: str,
    look: int = 1,
    later: Pairs | None = None,
    constants: Pairs | None = None,
    mattered_before: bool = False,
) -> Verdict:
    """Judge a test.

    Args:
        test: The schedule against the baseline, on at least two test seeds.
        remedy: What would give ``MIN_SEEDS`` of them, such as "a budget of 200".
        later: The same on search seeds drawn after a search selected it.
        constants: The schedule against its own average.
        mattered_before: Whether the rewards changed any result before the test.
    """
    alpha = ALPHA / 2 ** (look - 1)
    count = len(test)
    enough = count >= MIN_SEEDS
    margin = mean_interval(test.margins, alpha)
    outcome: Outcome = "inconclusive"
    if enough and not margin.low <= 0 <= margin.high:
        outcome = "better" if margin.low > 0 else "worse"
    checks = Checks(
        check_transfer(margin, enough),
        check_clears(test, margin, alpha, enough),
        check_persistence(later, alpha),
    )
    refuted = [name for name, check in structs.asdict(checks).items() if check.status == "refuted"]
    failures = [n_failures(side) / count for side in test.sides]
    mattered = mattered_before or any(
        a.scores != b.scores for a, b in zip(*test.sides, strict=True)
    )
    clears = [share_interval(sum(side), count, alpha) for side in test.clears or ()]
    control = mean_interval(constants.margins, alpha) if constants else None

    if min(failures) == 1:
        advice = "Every training failed, so nothing is known: no score was finite, or none in time."
    elif not mattered:
        advice = (
            "The rewards never changed any result, so no gain is possible. That is nearly always "
            "a wiring mistake: check that the learner reads its rewards anew in each generation."
        )
    else:
        advice = _advice(outcome, margin, refuted)
    if outcome == "better" and control and control.high < 0:
        advice += " Its own average, held constant, did better still: try that with compare."
    if not enough:
        advice += f" An outcome needs {MIN_SEEDS} test seeds, not {count}: use {remedy}."
    if look > 1:
        advice += (
            f" This is the run's verdict number {look}, so it uses α = {alpha:g}: "
            "looking again and again finds false gains."
        )
    return Verdict(
        outcome=outcome,
        margin=margin.estimate,
        low=margin.low,
        high=margin.high,
        seeds=count,
        alpha=alpha,
        look=look,
        won=sum(each > 0 for each in test.margins) / count,
        tied=test.margins.count(0) / count,
        mean=fmean(test.objectives[0]),
        baseline_mean=fmean(test.objectives[1]),
        clears=clears[0] if clears else None,
        baseline_clears=clears[1] if clears else None,
        failures=failures[0],
        baseline_failures=failures[1],
        checks=checks,
        against_constants=control,
        rewards_mattered=mattered,
        recommended=outcome == "better" and not refuted,
        advice=advice,
    )


def _advice(outcome: Outcome, margin: Interval, refuted: list[str]) -> str:
    if outcome == "better" and refuted:
        return (
            f"It scores better, but fails the check on {' and '.join(refuted)}. "
            "Keep the hand-tuned rewards until you know why."
        )
    if outcome == "better":
        return f"Use it: it beats the hand-tuned rewards by at least {number(margin.low)}."
    if outcome == "worse":
        return f"Keep the hand-tuned rewards: it loses to them by at least {number(-margin.high)}."
    caveat = "" if margin.seeds >= MIN_SEEDS else ", if so few seeds can be trusted"
    return (
        "Keep the hand-tuned rewards for now: no gain is shown. "
        f"A gain above {number(max(margin.high, 0))} is ruled out{caveat}."
    )
