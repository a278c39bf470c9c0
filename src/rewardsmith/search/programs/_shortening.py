"""Writing a program more briefly, so that it pays the same on every sampled step."""

from functools import lru_cache

import numpy as np

from rewardsmith.schedules.expression import Tree, size_of

from ._samples import Samples, digest
from ._terms import ONE, Terms, rounded

REMEMBERED = 20_000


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
        return {term: rounded(coefficient) for term, coefficient in terms.items() if coefficient}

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
