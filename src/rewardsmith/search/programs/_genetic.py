"""Genetic programming for a reward program, after Niekum, Barto and Spector (2010)."""

from collections.abc import Iterator
from itertools import islice

from rewardsmith.schedules.expression import Tree

from .._context import Context
from .._pilot import Pilot
from .._plan import Plan
from ._base import ProgramSearch
from ._terms import Terms, sum_of, terms_of
from ._variation import Variation

PARENT_SHARE = 4  # the best one in so many are parents, if they beat the baseline
FRESH_SHARE = 8  # one child in so many has none
TRIES_A_CHILD = 50


class GeneticSearch(ProgramSearch):
    name = "programs"

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        self._variation = Variation(self.task, self.samples, context.seed)
        self._openings = self._variation.openings()

    def offspring(self, count: int) -> Iterator[Tree]:
        # Only the best of each form breeds, or tunings of one program would soon be all there is.
        forms: dict[frozenset[Tree], Terms] = {}
        for each in self.ranking:
            if each.margin > 0:
                forms.setdefault(frozenset(terms := terms_of(each.program.tree)), terms)
        parents = list(forms.values())[: max(len(self.ranking) // PARENT_SHARE, 2)]

        def draft(number: int) -> Terms:
            is_fresh = not parents or number % FRESH_SHARE == FRESH_SHARE - 1
            return next(self._openings) if is_fresh else self._variation.child(parents)

        trees = map(sum_of, map(draft, range(TRIES_A_CHILD * count)))
        return islice((tree for tree in trees if self.twin_of(tree) is None), count)
