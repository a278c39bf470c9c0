"""The search for rewards that stay the same through a training, by Bayesian optimisation."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from rewardsmith.execution import BASELINE
from rewardsmith.schedules import Constants, Schedule
from rewardsmith.tasks import BaseTask

from ._base import Finalist, Search
from ._context import Context, Step
from ._pilot import Pilot
from ._plan import Plan, plan_races
from ._race import Race, Standings, run_race
from .surrogate import Acquisition, Matrix, Space, opening_points

MOST_SINGLES = 300  # beyond so many trainings, the surrogate takes means over shared seeds
SINGLE_EDIT_TRIALS = (4, 2, 1)  # with so many singles left, a likely lone edit is tried by itself
N_ROUNDS = 24  # of singles, once a budget is past the small ones that have a width of 1
SMALL_BUDGET = 72
SEED_SHARERS = 5  # singles that train on one seed, so that its luck can be told from theirs


class ConstantsSearch(Search):
    """A small budget trains each candidate once. A large one races them, as controllers are."""

    name = "constants"

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        self._space = space = _space_for(context, plan)
        self._acquisition = Acquisition(
            self.task, space, context.seed, plan.test_seeds, is_rich=bool(plan.rounds)
        )
        self._acquisition.learn_from(context.warm_start)
        n_filled = sum(job.candidate > 0 for job in pilot.jobs)
        self._opening = list(self._opening_points(context, plan))[n_filled:]
        self._n_left = 0  # singles of this stage
        self._seed = pilot.jobs[0].seed if pilot.jobs else 0
        self._on_this_seed: list[float | None] = []
        self._baselines = [
            x for job, x in zip(*pilot[1:], strict=True) if job.candidate == BASELINE
        ]
        seen = []
        for job, result in zip(pilot.jobs, pilot.results, strict=True):
            if (trained := (job.candidate, job.seed, result.scores)) not in seen:  # as a repeat is
                seen.append(trained)
                point = space.point_of(job.schedule.extremes()[0])
                self._acquisition.observe(
                    space.origin if point is None else point, result, job.seed
                )

    @classmethod
    def plan_search(
        cls, task: BaseTask, budget: int, pilots: int, earlier: Plan | None, width: int | None
    ) -> Plan:
        if earlier.rounds if earlier else budget > MOST_SINGLES and width is None:
            return plan_races(budget, pilots, earlier, width, finalists=0)
        width = width or (earlier.width if earlier and earlier.width > 1 else 0)
        width = width or (1 if budget <= SMALL_BUDGET else -(-budget // N_ROUNDS))
        # The first round holds the pilot, with opening candidates to keep all workers busy.
        filled = min(-(-pilots // width) * width, budget - 1) if not earlier else 0
        pilots = max(pilots, filled, 0 if earlier else 1)
        singles = budget - pilots
        return Plan(
            pilot_seeds=pilots, meta_gens=-(-singles // width), singles=singles, width=width
        )

    @classmethod
    def opening(cls, context: Context, plan: Plan) -> Iterator[Schedule]:
        space = _space_for(context, plan)
        return (
            Constants(space.values(x), space.rewards) for x in cls._opening_points(context, plan)
        )

    @staticmethod
    def _opening_points(context: Context, plan: Plan) -> Iterator[Matrix]:
        count = plan.population if plan.rounds else 2 * min(max(plan.singles // 5, 1), 3)
        if not plan.rounds:
            count = 2 if len(context.warm_start) > count else max(count, plan.singles // 5)
            count = max(count, plan.pilot_seeds)
        return islice(opening_points(_space_for(context, plan), context.seed), count)

    def race(self, plan: Plan) -> Step[Race]:
        self._n_left = self._n_left or plan.singles
        count = plan.population if plan.rounds else min(plan.width, self._n_left)
        points, self._opening = self._opening[:count], self._opening[count:]
        if len(points) < count:
            self._acquisition.fit()
            if self._n_left in SINGLE_EDIT_TRIALS:
                simplest = self._acquisition.answer(caution=0)
                points += [simplest] if np.count_nonzero(simplest) == 1 else []
            points += list(self._acquisition.choose(count - len(points)).T[:, :, None])
        constants = (Constants(self._space.values(x), self.task.rewards) for x in points)
        entrants = dict(map(self.propose, constants))
        by_candidate = dict(zip(entrants, points, strict=True)) | {BASELINE: self._space.origin}
        if plan.rounds:
            seeds = self.seeds(self.context.meta_gen)
            race = yield from run_race(self.context, entrants, plan.rounds, seeds, {})
            for results in (each.results for each in race.rounds):
                self._acquisition.observe_round(
                    [by_candidate[x] for x in results], [*results.values()]
                )
            return race

        self._n_left -= count
        seed = self._next_seed()
        done = yield from self.context.train_each("search", entrants, [seed])
        for candidate, (result,) in done.items():
            self._acquisition.observe(by_candidate[candidate], result, seed)
            self._on_this_seed.append(result.objective)
        standings = Standings(done | {BASELINE: self._baselines}, self.task.sign)
        return Race.of_one_round(entrants, [seed], standings)

    def finalists(self) -> Iterator[Finalist]:
        self._acquisition.fit(thoroughly=True)
        yield self.simplest_constants(self._acquisition)

    def _next_seed(self) -> int:
        """Keep to a seed for a few trainings, unless they all fail or all score alike on it."""
        seen = self._on_this_seed
        if (not self._opening and len(seen) >= SEED_SHARERS) or (
            len(seen) > 1 and len({*seen[-3:]}) == 1
        ):
            self._seed, self._on_this_seed = next(self.seeds(self.context.meta_gen)), []
        return self._seed


def _space_for(context: Context, plan: Plan) -> Space:
    return Space(context.task.rewards, finely=plan.costs["search"] > SMALL_BUDGET)
