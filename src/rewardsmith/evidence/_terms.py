"""What the reward's terms paid through some trainings, and which of them look wrong.

A term's *pay* is its weight times its total in an episode. The thresholds were chosen on the tuning
half of bench/suite, and bench/studies/diagnoses.py measures them on both halves.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]

DOMINANT = 0.9  # of all the pay, or of its variation
DOMINANT_IF_FAITHFUL = 0.98  # a term that follows the score may well be meant to lead
LEAD = 4  # times the variation of any other term
FOR_A_WHILE = 0.7  # of the pay in some generation
FAITHFUL, UNRELATED = 0.8, 0.25  # correlations with the score
TOO_SMALL = 0.003  # of the others' variation
RAREST_EVENT = 1e-4  # per episode: a total above this may count events that pay the whole weight
MIN_STRETCHES, MAX_STRETCHES = 4, 24  # into which a training is cut to see its trend
CLEAR_FALL = 4.0  # standard errors
LARGE_FALL = 0.25  # of the score's range
LARGE_RISE = 0.25  # of the change in all the terms' pay


class Opposition(NamedTuple):
    """A term's pay, and the score, at the score's best and at the end."""

    term: int
    pay: tuple[float, float]
    score: tuple[float, float]


class Payments:
    """Trainings on the same weights.

    Args:
        weights: One for each term; none is 0.
        totals: Unweighted, as [training, generation, term].
        scores: As [training, generation], with more as better, and NaN where not measured.

    Attributes:
        shares: Each term's share of the size of all the pay, in the median training.
    """

    def __init__(self, weights: Array, totals: Array, scores: Array) -> None:
        self._weights, self._totals, self._scores = weights, totals, scores
        self.pay = totals * weights
        self._unit = np.abs(self.pay).max() or 1.0  # keeps the squares within range
        self.shares = _as_shares(np.median(_as_shares(np.abs(self.pay).sum(axis=1)), axis=0))

    @property
    def shares_by_generation(self) -> Array:
        """As [generation, term]."""
        return _as_shares(_as_shares(np.abs(self.pay)).mean(axis=0))

    @cached_property
    def correlations(self) -> Array:
        """Each term's pay with the score; NaN if either never changes."""
        known = ~np.isnan(self._scores)
        table = np.column_stack([self._scores[known], self.pay[known]])
        if len(table) < MIN_STRETCHES:
            return np.full(len(self._weights), math.nan)
        table = table / (np.abs(table).max(axis=0) + 1e-300)
        deviations = table.std(axis=0)
        table = (table - table.mean(axis=0)) / np.where(deviations > 1e-9, deviations, math.nan)
        return np.asarray(table[:, 0] @ table[:, 1:] / len(table))

    @property
    def is_faithful(self) -> NDArray[np.bool_]:
        return self.correlations > FAITHFUL

    @cached_property
    def sways(self) -> Array:
        """Each term's share of the variation in pay."""
        return _as_shares(self._variations(self.pay))

    @cached_property
    def dominant(self) -> int | None:
        """The term that is nearly all of the pay, unless it is only an offset.

        A learner soon avoids a penalty that is far too large, so that one is most of the pay only
        for a while. It shows as nearly all of the variation, or as far more than any other term's
        with no gain in the score.
        """
        least = np.where(self.is_faithful, DOMINANT_IF_FAITHFUL, DOMINANT)
        is_all = (self.shares >= least) & (self.sways >= self.sways.sum() / 2)
        runner_up = np.sort(self.sways)[-2:][0]
        leads = (self.sways >= LEAD * runner_up) & (self.sways > 0.5)
        leads &= ~(self.correlations > UNRELATED)  # which also holds if it is unknown
        was_most = self.shares_by_generation.max(axis=0) >= FOR_A_WHILE
        was_all = was_most & (leads | (self.sways >= least))
        found = np.flatnonzero(is_all | was_all)
        return int(found[0]) if len(found) and np.count_nonzero(self.peaks) > 1 else None

    @cached_property
    def peaks(self) -> Array:
        """The most that each term paid or cost in any generation."""
        return np.asarray(np.abs(self.pay).max(axis=(0, 1)))

    @cached_property
    def variation(self) -> float:
        """How much the pay varies in a training, or in its second half if that is less.

        A learner is swayed by differences in pay, and small terms have their turn once the large
        ones have settled. A dominant term is a finding of its own, and so is left out. If it
        follows the score it may be the others that are wrong, and it counts for a tenth.
        """
        pay = self.pay.copy()
        if self.dominant is not None:
            pay[:, :, self.dominant] *= self.is_faithful[self.dominant] / 10
        whole, late = (self._variations(x).sum() for x in (pay, pay[:, pay.shape[1] // 2 :]))
        level = np.median(np.abs(pay), axis=(0, 1)).sum()
        return float(max(min(whole, late), whole / 4) or level)

    def too_small(self) -> list[int]:
        """Return the terms that were paid, but never enough to sway learning.

        A mean over episodes hides the size of a rare event, so that is judged by its weight.
        """
        weights = np.abs(self._weights)
        is_rare = (self._totals == 0).mean(axis=(0, 1)) >= 0.5
        may_be_rare = (weights >= self.variation) & (self.peaks >= RAREST_EVENT * weights)
        sizes = np.where(is_rare | may_be_rare, np.maximum(self.peaks, weights), self.peaks)
        return np.flatnonzero((self.peaks > 0) & (sizes < TOO_SMALL * self.variation)).tolist()

    @cached_property
    def _stretches(self) -> list[NDArray[np.intp]]:
        """The scored generations, in at most ``MAX_STRETCHES`` runs."""
        scored = np.flatnonzero(~np.isnan(self._scores).all(axis=0))
        return list(np.array_split(scored, min(len(scored), MAX_STRETCHES) or 1))

    @property
    def shows_trends(self) -> bool:
        return len(self._stretches) >= MIN_STRETCHES

    def opposed(self) -> Iterator[Opposition]:
        """Yield the terms that took much of the change in pay while the score clearly fell."""
        if not self.shows_trends:
            return
        scores = np.array([np.nanmean(self._scores[:, x]) for x in self._stretches], np.float64)
        pay = np.array([self.pay[:, x].mean(axis=(0, 1)) for x in self._stretches])
        if not (fall := _clearest_fall(scores)):
            return
        before, after = (pay[each].mean(axis=0) for each in fall)
        rises = after - before
        # A collapse lowers the costs too, so a penalty counts only if the whole reward has risen.
        is_sought = (after > 0) | (rises.sum() > 0)
        fell = float(scores[fall[0]].mean()), float(scores[fall[1]].mean())
        for term in np.flatnonzero(is_sought & (rises > LARGE_RISE * np.abs(rises).sum())):
            yield Opposition(int(term), (float(before[term]), float(after[term])), fell)

    def _variations(self, pay: Array) -> Array:
        deviations = np.median((pay / self._unit).std(axis=1), axis=0)
        levels = np.abs(pay / self._unit).max(axis=(0, 1))
        return np.asarray(self._unit * deviations * (deviations > 1e-9 * levels))


def _as_shares(sizes: Array) -> Array:
    sums = sizes.sum(axis=-1, keepdims=True)
    return np.asarray(sizes / np.where(sums, sums, 1))


def _clearest_fall(curve: Array) -> tuple[slice, slice] | None:
    """Return an earlier part of a curve and its last quarter, if it fell far and beyond noise."""
    quarter, extent = len(curve) // 4, np.ptp(curve)
    if extent <= 1e-9 * np.abs(curve).max():
        return None
    curve, end = curve / extent, slice(-quarter, None)
    # Second differences leave out the trend. Their median size is 1.65 deviations of the noise.
    noise = np.median(np.abs(np.diff(curve, 2))) / 1.65
    falls = []
    for length in range(1, quarter + 1):
        for start in range(len(curve) - quarter - length + 1):
            fall = curve[start : start + length].mean() - curve[end].mean()
            if fall >= LARGE_FALL:
                falls.append((fall / math.sqrt(1 / length + 1 / quarter), start, start + length))
    clearest, start, stop = max(falls, default=(0, 0, 0))
    return (slice(start, stop), end) if clearest > CLEAR_FALL * noise else None
