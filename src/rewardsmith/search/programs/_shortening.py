"""Writing a program more briefly, so that it pays the same on every sampled step."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from rewardsmith.schedules.expression import Tree, size_of

from ._samples import Samples, digest
from ._terms import ONE, Terms, rounded

REMEMBERED = 20_000
TOLERANCE = 1e-9


class Shortener:
    """Remembers the shortest term that it has met for each course over the samples."""

    def __init__(self, samples: Samples, signals: list[str]) -> None:
        self._samples = samples
        self._shortest: dict[bytes, tuple[Tree, float]] = {}
        self.term = lru_cache(REMEMBERED)(self._term)
        for each in (ONE, *signals):
            self.term(each)

    def terms(self, given: list[tuple[Tree, float]]) -> Terms:
        """Return a sum with its terms shortened, like ones gathered, and coefficients rounded."""
        terms: Terms = {}
        for tree, coefficient in given:
            term, factor = self.term(tree)
            terms[term] = terms.get(term, 0.0) + factor * coefficient
        self._gather_shifted(terms)
        return {term: rounded(coefficient) for term, coefficient in terms.items() if coefficient}

    def _gather_shifted(self, terms: Terms) -> None:
        """Fold a term into a larger one that it follows in a line, as ``not x`` does ``x``."""
        courses = {term: self._samples.values(term) for term in terms if term != ONE}
        by_size = sorted(courses, key=lambda term: -abs(terms[term]) * np.ptp(courses[term]))
        for larger, smaller in combinations(by_size, 2):
            x, y = courses[larger], courses[smaller]
            if larger in terms and smaller in terms and np.ptp(x):
                slope = float((y[x.argmax()] - y[x.argmin()]) / np.ptp(x))
                if np.ptp(offsets := y - slope * x) <= TOLERANCE * np.ptp(y):
                    coefficient = terms.pop(smaller)
                    terms[larger] += slope * coefficient
                    terms[ONE] = terms.get(ONE, 0.0) + float(offsets[0]) * coefficient

    def _term(self, tree: Tree) -> tuple[Tree, float]:
        """Return the shortest known term of which a tree is a multiple, and that multiple."""
        tree = self._pruned(tree)
        for operand in tree[1:] if isinstance(tree, tuple) else ():
            self.term(operand)  # of which it may be a multiple
        values = self._samples.values(tree)
        if not (peak := float(values[np.abs(values).argmax()])):
            return ONE, 0.0
        known, known_peak = self._shortest.setdefault(key := digest(values / peak), (tree, peak))
        if size_of(tree) < size_of(known):
            known, known_peak = self._shortest[key] = tree, peak
        return known, peak / known_peak

    def _pruned(self, tree: Tree) -> Tree:
        """Put a number or an operand in the place of each operation that comes to no more."""
        if not isinstance(tree, tuple):
            return tree
        operands = list(map(self._pruned, tree[1:]))
        is_square = tree[0] == "*" and operands[0] == operands[1]
        tree = ("**", operands[0], 2.0) if is_square else (tree[0], *operands)
        values = self._samples.values(tree)
        if values.min() == values.max():
            return rounded(float(values[0]))
        same = (each for each in operands if np.array_equal(self._samples.values(each), values))
        return next(same, tree)
