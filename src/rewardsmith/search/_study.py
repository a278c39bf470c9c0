"""A whole run, in stages: search, validate, test. An extension is one more stage."""

import time
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from rewardsmith.evidence import Pairs, Verdict, n_failures, objectives, reach_verdict
from rewardsmith.trial import Controller, Job, Lab, Stream, Training, as_schedule, seeds_from

from ._observer import Observer
from ._pilot import find_scale
from ._plan import VERDICT_BUDGET, Plan
from ._proposals import Proposals
from ._race import BASELINE
from ._records import Conclusion, MetaGenStats
from ._searches import DEFAULT_SEARCH, Search, begin_search

PERSISTENCE_KEY = 0x9E45
CONSTANTS = -1  # the candidate number of a controller's average


class Study:
    """Makes every decision of a run, from its seed and its trainings alone."""

    def __init__(
        self, lab: Lab, seed: int, observers: Sequence[Observer] = (), search: str = DEFAULT_SEARCH
    ) -> None:
        self._lab = lab
        self._seed = seed
        self._observers = observers
        self._search_name = search
        self._search: Search | None = None
        self._validation_seeds = seeds_from(Stream.VALIDATION, seed)
        self._test_seeds = seeds_from(Stream.TEST, seed)
        self._later_seeds = seeds_from(Stream.SEARCH, seed, PERSISTENCE_KEY)
        self.stats: list[MetaGenStats] = []
        self.conclusions: list[Conclusion] = []

    def run_stage(self, plan: Plan, budget: int) -> None:
        """Search on as the plan says, and conclude. ``budget`` is the run's total so far."""
        stage = len(self.conclusions)
        search = self._search_on(plan)
        candidate, controller, trainings = self._validate(plan, search)
        constants = _average(controller, trainings)
        verdict = None
        if plan.test_seeds:
            remedy = (
                f"a budget of {VERDICT_BUDGET}, or extend this run to {budget + VERDICT_BUDGET}"
            )
            verdict = self._test(plan, search, candidate, controller, constants, remedy)
        costs = self._lab.n_trainings, self._lab.n_ticks
        self.conclusions.append(Conclusion(candidate, controller, constants, verdict, *costs))
        for observer in self._observers:
            observer.concluded(stage, self.conclusions[-1])

    def _search_on(self, plan: Plan) -> Search:
        if self._search is None:
            scale = find_scale(self._lab, self._seed, plan.pilot_seeds)
            self._search = begin_search(
                self._search_name, self._lab, scale, plan, self._seed, Proposals(self._observers)
            )
        for _ in range(plan.meta_gens):
            start = time.perf_counter()
            self.stats.append(self._search.step(plan))
            for observer in self._observers:
                observer.searched(self.stats[-1], time.perf_counter() - start)
        return self._search

    def _validate(self, plan: Plan, search: Search) -> tuple[int, Controller, list[Training]]:
        """Return the finalist that does best on the validation seeds, with those trainings."""
        champion = search.champion
        assert champion is not None  # a first stage has at least one meta-generation
        if plan.is_smoke:
            return champion.candidate, champion.controller, champion.trainings
        finalists = {each.candidate: each.controller for each in self.conclusions[-1:]}
        for candidate, controller in search.finalists():
            finalists[candidate] = controller
            if len(finalists) == plan.finalists:
                break
        seeds = list(islice(self._validation_seeds, plan.validation_seeds))
        trainings = self._lab.cross("validation", finalists, seeds)
        sign = self._lab.task.sign
        scores = dict(zip(trainings, objectives(list(trainings.values()), sign), strict=True))
        chosen = min(
            finalists, key=lambda each: (n_failures(trainings[each]), -sign * fmean(scores[each]))
        )
        return chosen, finalists[chosen], trainings[chosen]

    def _test(
        self,
        plan: Plan,
        search: Search,
        candidate: int,
        controller: Controller,
        constants: dict[str, float],
        remedy: str,
    ) -> Verdict:
        lab, task = self._lab, self._lab.task
        baseline, average = (as_schedule(each, task.hand_tuned) for each in ({}, constants))
        later_seeds = list(islice(self._later_seeds, plan.persistence_seeds))
        seeds = list(islice(self._test_seeds, plan.test_seeds))
        sides = [
            ("persistence", candidate, controller, later_seeds),
            ("persistence", BASELINE, baseline, later_seeds),
            ("test", candidate, controller, seeds),
            ("test", BASELINE, baseline, seeds),
            ("control", CONSTANTS, average, seeds[: plan.control_seeds]),
        ]
        # No side waits for another, so they are one batch, which keeps many workers busy.
        done = iter(lab.run([Job(*side[:3], seed) for side in sides for seed in side[3]]))
        later, later_baseline, test, test_baseline, control = (
            list(islice(done, len(side[3]))) for side in sides
        )
        return reach_verdict(
            Pairs(test, test_baseline, task.sign),
            remedy=remedy,
            look=1 + sum(each.verdict is not None for each in self.conclusions),
            later=Pairs(later, later_baseline, task.sign),
            constants=Pairs(test[: len(control)], control, task.sign),
            mattered_before=search.rewards_mattered,
        )


def _average(controller: Controller, trainings: Sequence[Training]) -> dict[str, float]:
    """Return a controller's mean answers as plain rewards. Constants come back to the last bit."""
    if len(controller.timetable) == 1:
        return controller.rewards_at(list(controller.timetable[0]))
    answers = zip(*(each.mean_t for each in trainings), strict=True)
    return controller.rewards_at([fmean(each) for each in answers])
