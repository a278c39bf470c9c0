"""Genetic programming for a reward program, after Niekum, Barto and Spector (2010)."""

from collections.abc import Iterator
from itertools import islice
from statistics import median

from rewardsmith.schedules.expression import Tree

from .._context import Context
from .._pilot import Pilot
from .._plan import Plan
from ._base import ProgramSearch
from ._terms import Terms, sum_of, terms_of
from ._variation import Variation

PARENT_SHARE = 4  # the best one in so many are parents, if they beat the baseline or most others
ODD_ONE_OUT = 6  # one draft in so many is bred at first, and later one in so many is not
TRIES_A_CHILD = 50


class GeneticSearch(ProgramSearch):
    name = "programs"

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        self._variation = Variation(self.task, self.samples, context.seed)
        self._openings = self._variation.openings()
        self._n_drafts = self._n_fresh = 0

    def offspring(self, count: int) -> Iterator[Tree]:
        parents = self._parents()
        trees = (sum_of(self._draft(parents)) for _ in range(TRIES_A_CHILD * count))
        return islice((tree for tree in trees if self.twin_of(tree) is None), count)

    def _parents(self) -> list[Terms]:
        """Only the best of each form breeds, or tunings of one would soon be all there is."""
        forms: dict[frozenset[Tree], Terms] = {}
        bar = min(median([each.margin for each in self.ranking] or [0]), 0)
        for each in self.ranking:
            if each.margin > bar:
                forms.setdefault(frozenset(terms := terms_of(each.program.tree)), terms)
        return list(forms.values())[: max(len(self.ranking) // PARENT_SHARE, 2)]

    def _draft(self, parents: list[Terms]) -> Terms:
        """Until each signal has been tried by itself, most drafts are such openings."""
        self._n_drafts += 1
        is_turn = self._n_drafts % ODD_ONE_OUT == 0
        is_early = self._n_fresh < self._variation.n_plain_openings
        if parents and is_turn == is_early:
            return self._variation.child(parents)
        self._n_fresh += 1
        return next(self._openings)
