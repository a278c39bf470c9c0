"""A whole run, as ask and tell: the pilot, and then in each stage search, validation and test."""

import time
from collections.abc import Sequence

from rewardsmith.evidence import Design, Verdict
from rewardsmith.execution import BASELINE, Round
from rewardsmith.schedules import Schedule
from rewardsmith.tasks import BaseTask, Stream, TrialResult, seeds_from

from ._base import Finalist, Search
from ._context import Context, Step
from ._model import Dialogue
from ._observer import Observer
from ._pilot import run_pilot
from ._plan import Plan, Stage
from ._records import Conclusion, MetaGenStats, standing_among
from ._score_check import check_score, check_test, probes_of
from ._searches import SEARCHES, ConstantsSearch
from ._testing import run_test, without_test
from ._validation import Answer, average, validate
from .surrogate import EarlierTraining

PERSISTENCE_KEY = 0x9E45


class Experiment:
    """Makes every decision of a run, from its seed and the results that it is told.

    Args:
        stages: The first part of the run, and its extensions.
        given: A schedule to test in place of a search's answer.
    """

    def __init__(
        self,
        task: BaseTask,
        seed: int,
        stages: Sequence[Stage],
        observers: Sequence[Observer] = (),
        given: Schedule | None = None,
        warm_start: Sequence[EarlierTraining] = (),
        dialogue: Dialogue | None = None,
    ) -> None:
        self.stats: list[MetaGenStats] = []
        self.conclusions: list[Conclusion] = []
        self._context = Context(task, seed, observers, warm_start, dialogue)
        self._stages = stages
        for observer in observers:
            observer.began(task)
        self._steps = self._search() if given is None else self._compare(given)
        self._round: Round | None = None
        self._results: Sequence[TrialResult] | None = None

    def ask(self) -> Round | None:
        """Return the jobs that are wanted next, or None if the run is over."""
        if self._round is None:
            try:
                self._round = self._steps.send(self._results)  # type: ignore[arg-type]
            except StopIteration:
                return None
        return self._round

    def tell(self, results: Sequence[TrialResult]) -> None:
        """Take the result of each job that was asked for, in their order."""
        if self._round is None or len(results) != len(self._round.jobs):
            raise RuntimeError("tell() takes one result for each job of the last ask()")
        self._round, self._results = None, results

    def _search(self) -> Step[None]:
        context = self._context
        plans = self._announce([stage.plan for stage in self._stages])
        kind = SEARCHES[plans[0].search]
        opening = kind.opening(context, plans[0])
        pilot = yield from run_pilot(
            context, plans[0], kind.finds_schedules, opening, kind.finds_programs
        )
        if pilot.read_once and kind.finds_schedules and not plans[0].is_smoke:
            kind = ConstantsSearch
        if (kind.name, context.n_trainings) != (plans[0].search, plans[0].pilot_seeds):
            plans = self._announce(self._planned_anew(kind))
        search = SEARCHES[plans[0].search](context, plans[0], pilot)

        validation_seeds = seeds_from(Stream.VALIDATION, context.seed)
        test_seeds = seeds_from(Stream.TEST, context.seed)
        later_seeds = seeds_from(Stream.SEARCH, context.seed, PERSISTENCE_KEY)
        for plan in plans:
            first = context.n_trainings
            for _ in range(plan.meta_gens):
                start = time.perf_counter()
                self.stats.append((yield from search.step(plan)))
                for observer in context.observers:
                    observer.searched(self.stats[-1], time.perf_counter() - start)
            first = first if plan.is_smoke else context.n_trainings
            answer = yield from validate(search, plan, validation_seeds, self._standing())
            design, verdict = self._design(plan), None
            if plan.test_seeds and answer.candidate == BASELINE:
                verdict = yield from without_test(context, design, test_seeds)
            elif plan.test_seeds:
                tested = yield from run_test(context, answer, plan, design, test_seeds, later_seeds)
                verdict = tested.verdict
            self._conclude(plan, answer, verdict, first, search.note)

    def _compare(self, schedule: Schedule) -> Step[None]:
        context = self._context
        answer = Answer(context.propose(schedule), schedule, ())
        seeds = seeds_from(Stream.COMPARE, context.seed)
        plans = self._announce([stage.plan for stage in self._stages])
        for stage, plan in zip(self._stages, plans, strict=True):
            first = context.n_trainings
            tested = yield from run_test(context, answer, plan, self._design(plan), seeds)
            # Only a gain can come from a score that is the shaped return.
            limit = stage.budget if plan.is_sequential else None
            probes = probes_of(context.task) if tested.verdict.recommended else []
            if probes and context.n_trainings == limit:
                check_test(context.task, schedule, tested.baseline, tested.answer)
            elif probes:
                (probed,) = yield from context.train([probes[0].job(tested.seeds[0])])
                shown = tested.seeds[0], tested.baseline[0], probed
                yield from check_score(context, seeds, *shown, limit)
            self._conclude(plan, answer._replace(results=tested.answer), tested.verdict, first)

    def _announce(self, plans: list[Plan]) -> list[Plan]:
        for observer in self._context.observers:
            observer.planned(plans)
        return plans

    def _planned_anew(self, kind: type[Search]) -> list[Plan]:
        """Split the budget again, after a pilot that changed the search or cost more."""
        task, (first, *extensions) = self._context.task, self._stages
        width = first.plan.width if first.plan.singles else None
        plans = [kind.plan(task, first.budget, pilots=self._context.n_trainings, width=width)]
        if not plans[0].meta_gens and kind is not ConstantsSearch:
            return self._planned_anew(ConstantsSearch)
        for before, stage in zip(self._stages, extensions, strict=False):
            plans.append(kind.plan(task, stage.budget - before.budget, plans[-1], width=width))
        return plans

    def _standing(self) -> list[Finalist]:
        """Return an earlier stage's answer, which an extension must beat."""
        if not (end := standing_among(self.conclusions)):
            return []
        complexity = 0 if end.controller.is_constant else 1
        return [
            Finalist(
                end.candidate, end.controller, complexity, end.verdict.margin if end.verdict else 0
            )
        ]

    def _design(self, plan: Plan) -> Design:
        return plan.design(1 + sum(bool(x.verdict and x.verdict.seeds) for x in self.conclusions))

    def _conclude(
        self,
        plan: Plan,
        answer: Answer,
        verdict: Verdict | None,
        first: int,
        note: str | None = None,
    ) -> None:
        context, standing = self._context, standing_among(self.conclusions)
        conclusion = Conclusion(
            candidate=answer.candidate,
            controller=answer.schedule,
            constants=average(context.task, answer),
            verdict=verdict,
            trainings=context.n_trainings,
            ticks=context.n_ticks,
            search=plan.search,
            first_shown=first,
            stands=standing is None or standing.gives_way(answer.candidate, verdict),
            errors=context.n_errors,
            first_error=context.first_error,
            note=note,
        )
        self.conclusions.append(conclusion)
        for observer in context.observers:
            observer.concluded(len(self.conclusions) - 1, conclusion)
