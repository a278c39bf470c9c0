"""What ``diagnose`` returns: observations on the hand-tuned rewards, each with something to try."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from rewardsmith._files import PathLike
from rewardsmith.evidence import Payments, number, rough
from rewardsmith.tasks import TaskSpec, TrialResult

from ._survey import evenly

Kind = Literal["dead", "dominant", "opposed"]

MAX_FACTOR = 1e9
MAX_GENERATIONS = 200  # in the table of shares: a longer training is sampled evenly
FAIR_SHARE = 0.1  # of the others' variation, at which a small term has a say
WEAKENING = 0.25  # of a term that does harm, at the least


@dataclass(frozen=True)
class Finding:
    """An observation on one reward.

    Attributes:
        observation: What was seen, as a sentence; ``advice`` says what to try.
        value: A weight to try, or None if no other weight would help.
        low: With ``high``, a range to search, which holds the hand-tuned value.
    """

    reward: str
    kind: Kind
    observation: str
    advice: str
    value: float | None
    low: float
    high: float


@dataclass(frozen=True)
class Term:
    """What one reward paid.

    Attributes:
        pay: Its weight times its total, in an average episode.
        share: Of the size of all the logged terms' pay.
        correlation: Of its pay with the score, positive if they improve together; None if either
            never changed.
        shares: Its share in each of the diagnosis's ``generations``.
    """

    weight: float
    pay: float
    share: float
    correlation: float | None
    shares: list[float] = field(repr=False)


@dataclass(frozen=True)
class Diagnosis:
    """How the hand-tuned rewards behaved in some trainings. These are observations, not verdicts.

    Attributes:
        findings: The dominant term first, then the opposed and the dead.
        terms: Each reward that was logged and is not 0, the largest share first.
        trainings: How many it rests on.
        generations: Those of each term's ``shares``, and of ``scores``.
        scores: The mean score, or None where it was not measured.
        notes: What was left out, and why.
    """

    findings: list[Finding]
    terms: dict[str, Term] = field(repr=False)
    trainings: int
    generations: list[int] = field(repr=False)
    scores: list[float | None] = field(repr=False)
    notes: list[str]
    spec: TaskSpec = field(repr=False)

    @classmethod
    def of(
        cls, spec: TaskSpec, trainings: Sequence[TrialResult], notes: Sequence[str] = ()
    ) -> Self | None:
        """Diagnose trainings on the hand-tuned rewards; None if none finished and logged terms."""
        weights = {name: x.value for name, x in spec.rewards.items() if not x.is_setting}
        finished = [x for x in trainings if x.objective is not None and x.terms]
        totals = [_totals(each, spec.generations, len(weights)) for each in finished]
        has = np.array([~np.isnan(each[0]) for each in totals], bool).reshape(-1, len(weights))
        has &= np.array([*weights.values()]) != 0
        if not has.any():
            return None
        # Old logs may lack a term that was added since, so the fullest set the standard.
        logged = has[has.sum(axis=1).argmax()]
        kept = np.flatnonzero(has[:, logged].all(axis=1))
        used = {name: x for (name, x), is_in in zip(weights.items(), logged, strict=True) if is_in}
        sign = 1 if spec.direction == "max" else -1
        scores = np.array([finished[at].scores for at in kept], dtype=np.float64)
        paid = Payments(
            np.array([*used.values()]), np.array(totals)[kept][:, :, logged], sign * scores
        )
        generations = evenly(range(spec.generations), MAX_GENERATIONS)
        columns = zip(
            used.values(),
            paid.pay.mean(axis=(0, 1)).tolist(),
            paid.shares.tolist(),
            [None if math.isnan(x) else x for x in paid.correlations.tolist()],
            paid.shares_by_generation[generations].T.tolist(),
            strict=True,
        )
        terms = dict(zip(used, (Term(*each) for each in columns), strict=True))
        return cls(
            findings=list(_findings(paid, used, sign)),
            terms=dict(sorted(terms.items(), key=lambda each: -each[1].share)),
            trainings=len(kept),
            generations=generations,
            scores=np.ma.masked_invalid(scores[:, generations]).mean(axis=0).tolist(),
            notes=[*notes, *_notes(paid, weights, used, len(trainings) - len(kept))],
            spec=spec,
        )

    @property
    def dead(self) -> list[str]:
        """The rewards that were never paid, or too little to sway learning."""
        return self._named("dead")

    @property
    def dominant(self) -> list[str]:
        """The reward that drowns the others, if there is one."""
        return self._named("dominant")

    @property
    def opposed(self) -> list[str]:
        """The rewards that paid more and more while the true score got worse."""
        return self._named("opposed")

    def write(self, path: PathLike) -> Path:
        """Write it as one page that works offline."""
        from rewardsmith.report import write_diagnosis  # against the layers' order, as a result's

        return write_diagnosis(self, Path(path))

    def _repr_html_(self) -> str:
        from rewardsmith.report import diagnosis_html

        return diagnosis_html(self)

    def _named(self, kind: str) -> list[str]:
        return [each.reward for each in self.findings if each.kind == kind]


def _totals(training: TrialResult, generations: int, n_terms: int) -> NDArray[np.float64]:
    """Return [generation, term], filled in between those logged; NaN for a term that never was."""
    at = np.array([generation for generation, _ in training.terms])
    rows = np.array([row for _, row in training.terms], dtype=np.float64)
    totals = np.full((generations, n_terms), math.nan)
    for term, column in enumerate(rows.T[:n_terms]):
        if (known := ~np.isnan(column)).any():
            totals[:, term] = np.interp(np.arange(generations), at[known], column[known])
    return totals


def _findings(paid: Payments, weights: Mapping[str, float], sign: int) -> Iterator[Finding]:
    names = list(weights)

    def finding(
        term: int, kind: Kind, seen: str, factor: float, furthest: float, advice: str = "{}."
    ) -> Finding:
        weight = weights[names[term]]
        value, end = (float(f"{weight * each:.2g}") + 0.0 for each in (factor, furthest))
        low, high = sorted((weight, end))
        edit = f"Try {number(value)}, or search it from {number(low)} to {number(high)}"
        return Finding(names[term], kind, seen, advice.format(edit), value, low, high)

    level = 1.0  # the factor that makes a dominant term as large as all the others
    if (term := paid.dominant) is not None:
        share, whole = max(
            (paid.shares[term], "the reward"), (paid.sways[term], "the reward's variation")
        )
        seen = f"It is {min(share, 0.999):.1%} of {whole}, so the others have little say."
        level = min(max((1 - share) / share, 1 / MAX_FACTOR), WEAKENING)
        advice = (
            "It follows the score, so that may be intended. {}."
            if paid.is_faithful[term]
            else "{}."
        )
        yield finding(term, "dominant", seen, level, level / 4, advice)
    for term, pay, score in paid.opposed():
        seen = (
            f"Its pay rose from {rough(pay[0])} to {rough(pay[1])} an episode, while the score "
            f"got worse, from {rough(sign * score[0])} to {rough(sign * score[1])}."
        )
        factor = min(WEAKENING, level if term == paid.dominant else 1)
        yield finding(term, "opposed", seen, factor, 0)
    for term in paid.too_small():
        seen = (
            f"It never came to more than {rough(paid.peaks[term])} an episode, while the reward "
            f"varies by at least {rough(paid.variation)}."
        )
        factor = min(FAIR_SHARE * paid.variation / paid.peaks[term], MAX_FACTOR)
        yield finding(term, "dead", seen, factor, factor / FAIR_SHARE, "{}, or drop it.")
    for term in (at for at, peak in enumerate(paid.peaks) if not peak):
        seen, check = "It was never paid.", "Check that it is computed and logged."
        if (weight := weights[names[term]]) < 0:
            advice = f"{check} If the agent hardly dares to act, it is too strong. {{}}."
            yield finding(term, "dead", seen, WEAKENING, 0, advice)
        else:
            advice = (
                f"{check} If so, no weight helps until the agent gets there: fix it at "
                f"{number(weight)} in a search, and add a term that leads the way."
            )
            yield Finding(names[term], "dead", seen, advice, None, weight, weight)


def _notes(
    paid: Payments, weights: Mapping[str, float], used: Mapping[str, float], n_left_out: int
) -> Iterator[str]:
    if n_left_out:
        yield f"{n_left_out:,} of the trainings failed or lack terms, and are left out."
    if unlogged := [name for name, weight in weights.items() if weight and name not in used]:
        yield f"Not logged, and so left out of the shares: {', '.join(unlogged)}."
    if unweighted := [name for name, weight in weights.items() if not weight]:
        yield f"Left out, since their weight is 0: {', '.join(unweighted)}."
    if not paid.shows_trends:
        yield "The trainings have too few scores to show whether a term is opposed."
