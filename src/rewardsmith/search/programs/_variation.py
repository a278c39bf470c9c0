"""Random programs, and the mutation and crossover of good ones.

A program is a weighted sum of small trees, as in multigene genetic programming. Every operation
that is drawn is defined for all numbers, so the answer is safe to paste.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count

import numpy as np

from rewardsmith.kernels import core
from rewardsmith.schedules.expression import Tree, size_of, walk
from rewardsmith.tasks import BaseTask

from ..surrogate import Random
from ._samples import Samples
from ._shortening import Shortener
from ._terms import ONE, Terms, rounded

type Draft = list[tuple[Tree, float]]

VARIATION_KEY = 0x6E9E
MAX_TERMS = 4
MAX_TERM_SIZE = 9
SIZES = 1e-12, 1e12  # the least and the most for a number in a program
# A new term's size is drawn evenly on a log scale. At least, it pays on average this share of what
# the usual reward does; and its peak lies within these multiples of the usual reward's.
LEAST_SHARE, LEAST_PEAKS, MOST_PEAK = 1 / 8, (1 / 400, 1 / 4), 2.0
POTENTIAL_STEPS = 32.0  # a potential is paid out in differences, over about so many steps
TUNING_OCTAVES = 0.4, 0.8, 1.6


class Variation:
    def __init__(self, task: BaseTask, samples: Samples, seed: int) -> None:
        self._samples = samples
        random = Random(seed, VARIATION_KEY)
        self._shares = chain.from_iterable(random.shares(256).tolist() for _ in count())
        self._normals = chain.from_iterable(random.normals(256).tolist() for _ in count())
        varied = [name for name in task.signals if np.ptp(samples.values(name))]
        self._signals = varied or list(task.signals)
        self._shortener = Shortener(samples, self._signals)
        plain: list[Tree] = [ONE, *self._signals, *(("abs", each) for each in self._signals)]
        self._plain = dict.fromkeys(self._shortener.term(each)[0] for each in plain)
        self.n_plain_openings = 2 * len(self._plain)

        usual = samples.summary(np.abs(samples.usual))
        weights = [abs(x.value) for x in task.rewards.values() if not x.is_setting]
        self._usual_mean = usual.mean
        self._usual_peak = usual.high or max(weights, default=0) or 1.0
        self._steps = 1.0 if task.gamma is None else POTENTIAL_STEPS

    def openings(self) -> Iterator[Terms]:
        """Yield single terms for ever: each signal and its size both ways, and then any."""
        shuffled = sorted(self._plain, key=lambda _: next(self._shares))
        for tree in chain(shuffled, (self._term() for _ in count())):
            term, coefficient = self._sized(tree)
            yield self._tidied([(term, coefficient)])
            yield self._tidied([(term, -coefficient)])

    def child(self, parents: Sequence[Terms]) -> Terms:
        """Return a variation of one of these, which come best first."""
        parent = list(self._parent(parents).items())
        changes: dict[Callable[[Draft], Draft], int] = {
            self._tuned: 6,
            self._with_term: 7,
            self._without_term: 2 * (len(parent) > 1),
            self._with_subtree: 3,
            lambda draft: self._crossed(draft, list(self._parent(parents).items())): 4,
        }
        return self._tidied(self._weighted(changes)(parent))

    def _tuned(self, draft: Draft) -> Draft:
        """Move one coefficient or all, and now and then the numbers inside their terms."""
        octaves, chosen = self._pick(TUNING_OCTAVES), self._pick([self._pick(draft), None])

        def moved(number: float) -> float:
            return number * core.exact_exp2(octaves * next(self._normals))

        def within(tree: Tree) -> Tree:
            if isinstance(tree, tuple):
                return tree if tree[0] == "**" else (tree[0], *map(within, tree[1:]))
            is_moved = isinstance(tree, float) and next(self._shares) < 0.3
            return _held(rounded(moved(float(tree)))) if is_moved else tree

        return [
            (each[0] if each[0] == ONE else within(each[0]), moved(each[1]))
            if chosen in (each, None)
            else each
            for each in draft
        ]

    def _with_term(self, draft: Draft) -> Draft:
        kept = draft if len(draft) < MAX_TERMS else self._without_term(draft)
        return [*kept, self._sized(self._term())]

    def _without_term(self, draft: Draft) -> Draft:
        dropped = self._pick(draft)
        return [each for each in draft if each != dropped]

    def _with_subtree(self, draft: Draft, donor: Tree | None = None) -> Draft:
        """Replace a part of one term, or build on it, and keep the size of what the term pays."""
        term, coefficient = chosen = self._pick(draft)
        old = self._pick(list(walk(term)))
        new = donor or self._pick([self._feature(), self._joined(old, self._feature())])
        changed = self._scaled(_replaced(term, old, new), coefficient * self._samples.peak(term))
        return [changed if each == chosen else each for each in draft]

    def _crossed(self, draft: Draft, other: Draft) -> Draft:
        """Take a subtree from the other parent, or its terms: those of both meet half-way."""
        if next(self._shares) < 0.2:
            return self._with_subtree(draft, self._pick(list(walk(self._pick(other)[0]))))
        shared = dict(draft).keys() & dict(other).keys()
        terms = [
            (term, coefficient / 2 if term in shared else coefficient)
            for term, coefficient in (*draft, *other)
            if term in shared or next(self._shares) < 0.75
        ]
        return terms or draft

    def _term(self) -> Tree:
        sizes: dict[Callable[[], Tree], int] = {
            lambda: ONE: 1,
            self._feature: 4,
            lambda: self._joined(self._feature(), self._feature()): 4,
        }
        return self._weighted(sizes)()

    def _feature(self) -> Tree:
        """Return a simple function of one signal, with any number drawn from its values."""
        signal = self._pick(self._signals)
        values = self._samples.values(signal)
        low, high = float(values.min()), float(values.max())
        if ((values == 0) | (values == 1)).all():
            return signal if next(self._shares) < 0.5 else ("not", signal)
        level = _held(rounded(float(values[int(next(self._shares) * len(values))])))
        offset = _less(signal, level)
        features: dict[Tree, int] = {
            ("abs", offset): 2,
            (">", signal, level): 1,
            ("<", signal, level): 1,
            ("max", offset, 0.0): 1,
            ("min", offset, 0.0): 1,
            ("tanh", ("*", _held(rounded(4 / (high - low or 1))), offset)): 1,
            _less(signal, _held(rounded(self._pick([low, high])))): 2,
            ("**", signal, 2.0): 2,
            ("sqrt", ("abs", signal)): 1,
            ("abs", signal): 4,
            signal: 4,
        }
        return self._weighted(features)

    def _joined(self, first: Tree, second: Tree) -> Tree:
        return self._weighted({"*": 4, "min": 1, "max": 1, "-": 1}), first, second

    def _sized(self, tree: Tree) -> tuple[Tree, float]:
        """Return a new term with a coefficient. One that is seldom paid must be larger to count."""
        own = self._samples.summary(np.abs(self._samples.values(tree)))
        rarity = own.high / own.mean if own.mean else math.inf
        low = LEAST_SHARE * self._usual_mean / self._usual_peak * rarity if self._usual_mean else 0
        low = min(max(low, LEAST_PEAKS[0]), LEAST_PEAKS[1])
        octaves = core.exact_log(MOST_PEAK * self._steps / low) / core.exact_log(2)
        peak = low * core.exact_exp2(octaves * next(self._shares)) * self._usual_peak
        return self._scaled(tree, self._pick([peak, -peak]))

    def _scaled(self, tree: Tree, size: float) -> tuple[Tree, float]:
        return tree, size / (self._samples.peak(tree) or 1.0)

    def _tidied(self, draft: Draft) -> Terms:
        """Return the sum shortened; with no terms if it is too long."""
        terms = self._shortener.terms(draft)
        fits = len(terms) <= MAX_TERMS and all(size_of(x) <= MAX_TERM_SIZE for x in terms)
        return {term: _held(each) for term, each in terms.items()} if fits else {}

    def _parent(self, parents: Sequence[Terms]) -> Terms:
        """Return the winner of a tournament of two."""
        return parents[int(min(next(self._shares), next(self._shares)) * len(parents))]

    def _pick[T](self, choices: Sequence[T]) -> T:
        return choices[int(next(self._shares) * len(choices))]

    def _weighted[T](self, weights: dict[T, int]) -> T:
        return self._pick([each for each, weight in weights.items() for _ in range(weight)])


def _less(signal: str, level: float) -> Tree:
    return ("-" if level > 0 else "+", signal, abs(level)) if level else signal


def _held(number: float) -> float:
    size = min(abs(number), SIZES[1]) * (abs(number) >= SIZES[0])
    return size if number >= 0 else 0.0 - size


def _replaced(tree: Tree, old: Tree, new: Tree) -> Tree:
    if tree == old or not isinstance(tree, tuple):
        return new if tree == old else tree
    operands = [_replaced(each, old, new) for each in tree[1:]]
    return (tree[0], operands[0], tree[2]) if tree[0] == "**" else (tree[0], *operands)
