"""The verdict on a schedule, from its test against the baseline."""

from collections.abc import Mapping
from statistics import fmean

from msgspec import Struct, structs

from ._checks import Check, Checks, check_clears, check_failures, check_persistence, check_transfer
from ._design import MIN_SEEDS, Design, Outcome
from ._guards import Guard, check_guards
from ._intervals import Interval, mean_interval, share_interval
from ._mistakes import PINNED_SEED, is_one_sample
from ._pairs import Pairs
from ._words import number

NO_EFFECT = (
    "The rewards never changed any result, so no gain is possible. That is nearly always a wiring "
    "mistake: check that the learner uses the rewards that it is given."
)
NO_CHANGE = (
    "Keep the hand-tuned rewards for now: the search's trainings support no change, so none was "
    "tested. A larger budget or wider ranges may find one."
)


class Verdict(Struct, frozen=True, kw_only=True):
    """Whether a schedule beats the hand-tuned rewards on seeds that played no part in choosing it.

    Attributes:
        outcome: From 40 seeds, ``better`` and ``worse`` are claims about the mean. With fewer,
            ``usually better`` claims only that it wins on more seeds than it loses.
        margin: The mean paired gain in the objective. It is positive when the schedule is better,
            also where the objective is minimised.
        low: With ``high``, the margin's 1 - ``alpha`` interval.
        seeds: The test's. It is 0 if the search found no change worth testing.
        look: Which of its run's verdicts this is, from 1. Each halves ``alpha``.
        won: The share of seeds on which the schedule did better; ``tied``, exactly as well.
        clears: The share of the schedule's trainings with any success, if the learner reports it.
        failures: The share of its trainings that failed.
        against_constants: A controller's margin over its own average, held constant.
        rewards_mattered: False if no change of the rewards changed any result.
        seeds_mattered: False if the learner gave one result on every seed, which proves nothing.
        guards: How each metric that must not get worse did, by name.
        recommended: Whether it is (usually) better, with no check refuted and no guard worse.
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
    seeds_mattered: bool = True
    guards: dict[str, Guard] = {}
    recommended: bool
    advice: str


def reach_verdict(
    test: Pairs,
    design: Design,
    *,
    later: Pairs | None = None,
    constants: Pairs | None = None,
    mattered_before: bool = False,
    guard_signs: Mapping[str, int] | None = None,
) -> Verdict:
    """Judge a test.

    Args:
        test: The schedule against the baseline, on at least two test seeds.
        later: The same on search seeds drawn after a search selected it.
        constants: The schedule against its own average.
        mattered_before: Whether the rewards changed any result before the test.
        guard_signs: 1 for each guard of which more is better, and -1 for the others.
    """
    alpha, count, margin = design.alpha, len(test), design.margin(test)
    is_pinned = test.differ and is_one_sample(test.sides)
    outcome = "inconclusive" if is_pinned else design.outcome(test)
    checks = Checks(
        check_transfer(margin, outcome),
        check_clears(test, margin, alpha),
        check_persistence(later, alpha),
        check_failures(test, alpha),
    )
    clears = [share_interval(sum(side), count, alpha) for side in test.clears or ()]
    guards = check_guards(test, guard_signs or {}, alpha)
    is_hollow = _refuted(checks) or any(each.is_worse for each in guards.values())
    verdict = Verdict(
        outcome=outcome,
        margin=margin.estimate,
        low=margin.low,
        high=margin.high,
        seeds=count,
        alpha=alpha,
        look=design.number,
        won=test.n_won / count,
        tied=(count - test.n_won - test.n_lost) / count,
        mean=fmean(test.objectives[0]),
        baseline_mean=fmean(test.objectives[1]),
        clears=clears[0] if clears else None,
        baseline_clears=clears[1] if clears else None,
        failures=fmean(test.failures[0]),
        baseline_failures=fmean(test.failures[1]),
        checks=checks,
        against_constants=mean_interval(constants.margins, alpha) if constants else None,
        rewards_mattered=mattered_before or test.differ,
        seeds_mattered=not is_pinned,
        guards=guards,
        recommended=outcome.endswith("better") and not is_hollow,
        advice="",
    )
    return structs.replace(verdict, advice=_advice(verdict, test) + _caveats(verdict, design))


def verdict_without_test(
    design: Design, baseline_mean: float, *, rewards_mattered: bool, seeds_mattered: bool
) -> Verdict:
    """Return the verdict of a search whose answer is the hand-tuned rewards themselves."""
    nothing = Check("not applicable", "there is no change to test")
    return Verdict(
        outcome="inconclusive",
        margin=0.0,
        low=0.0,
        high=0.0,
        won=0.0,
        failures=0.0,
        baseline_failures=0.0,
        clears=None,
        baseline_clears=None,
        against_constants=None,
        seeds=0,
        alpha=design.alpha,
        look=design.number,
        tied=1.0,
        mean=baseline_mean,
        baseline_mean=baseline_mean,
        checks=Checks(nothing, nothing, nothing, nothing),
        rewards_mattered=rewards_mattered,
        seeds_mattered=seeds_mattered,
        recommended=False,
        advice=(NO_CHANGE if seeds_mattered else PINNED_SEED) if rewards_mattered else NO_EFFECT,
    )


def _refuted(checks: Checks) -> list[str]:
    return [name for name, check in structs.asdict(checks).items() if check.status == "refuted"]


def _advice(verdict: Verdict, test: Pairs) -> str:
    keep, count = "Keep the hand-tuned rewards", verdict.seeds
    if min(verdict.failures, verdict.baseline_failures) == 1:
        return "Every training failed, so nothing is known."
    if not verdict.rewards_mattered:
        return NO_EFFECT
    if not verdict.seeds_mattered:
        return PINNED_SEED
    if verdict.checks.failures.status == "refuted":
        return f"{keep}: it fails more often. In the test, {verdict.checks.failures.detail}."
    if worse := [name for name, guard in verdict.guards.items() if guard.is_worse]:
        scoring = "It scores better, but it" if verdict.outcome.endswith("better") else "It"
        return f"{scoring} makes {' and '.join(worse)} worse, which a guard forbids. {keep}."
    match verdict.outcome:
        case "better" | "usually better" if not verdict.recommended:
            refuted = " and ".join(_refuted(verdict.checks))
            return f"It is {verdict.outcome}, but fails the check on {refuted}. {keep} for now."
        case "better":
            return f"Use it: it beats the hand-tuned rewards by at least {number(verdict.low)}."
        case "usually better":
            most = share_interval(test.n_lost, count, verdict.alpha).high
            return (
                f"Use it: it won on {test.n_won} of {count} seeds. So few seeds cannot rule out "
                f"that it loses on up to {most:.0%} of seeds, or that a rare collapse outweighs "
                f"the gain; that takes {MIN_SEEDS}."
            )
        case "usually worse":
            return f"{keep}: it lost to them on {test.n_lost} of {count} seeds."
        case "worse":
            return f"{keep}: it loses to them by at least {number(-verdict.high)}."
    if count >= MIN_SEEDS:
        ruled_out = number(max(verdict.high, 0))
        return f"{keep} for now: no gain is shown. A gain above {ruled_out} is ruled out."
    return (
        f"{keep} for now: it won on {test.n_won} of {count} seeds and lost on {test.n_lost}, "
        "which luck could explain. So few seeds can show only a large gain."
    )


def _caveats(verdict: Verdict, design: Design) -> str:
    said, control = "", verdict.against_constants
    if verdict.recommended and verdict.failures > verdict.baseline_failures:
        said += f" Note that {verdict.checks.failures.detail}."
    for name, guard in verdict.guards.items() if verdict.recommended else ():
        if guard.margin.low < 0:
            said += f" A worsening of {name} by up to {number(-guard.margin.low)} is not ruled out."
        else:
            said += f" Any worsening of {name} is ruled out."
    if verdict.outcome == "better" and control and control.high < 0:
        said += " Its own average, held constant, did better still: try that with compare."
    if verdict.seeds < design.fewest_seeds:
        said += f" Any outcome needs at least {design.fewest_seeds} test seeds."
    if verdict.look > 1:
        said += (
            f" This is the run's verdict number {verdict.look}, so it uses α = {verdict.alpha:g}: "
            "looking again and again finds false gains."
        )
    return said
