"""Population-based training (Jaderberg et al., 2017) of the rewards, on the true objective."""

import math
from collections.abc import Iterator

from rewardsmith.execution import BASELINE, Job, Segment
from rewardsmith.schedules import Schedule, Table, rewards_at
from rewardsmith.tasks import BaseTask, hash_seed

from ._base import Finalist, Search
from ._context import Context, Step
from ._lineages import Answers, Lineages, Parent, mean_answers
from ._pilot import Pilot
from ._plan import MAX_VALIDATION_SEEDS, Plan, Rung
from ._race import Race, Standings

EXPLORING_KEY = 0x9B7
MAX_SEGMENTS = 20  # a longer training is stopped only every so many periods
MIN_POPULATION, MAX_POPULATION = 4, 64


class PbtSearch(Search):
    """A meta-generation takes one population through a whole training.

    The first explores around the hand-tuned rewards, and each later one around the lineages that
    have won so far: one population sees one seed, whose luck would otherwise be the answer.
    """

    name = "pbt"
    finds_schedules = True

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        task = self.task
        self._length = task.period * math.ceil(task.generations / (task.period * MAX_SEGMENTS))
        self._starts = range(0, task.generations, self._length)
        self._centres: list[Answers] = [((0.0,) * len(task.rewards),) * len(self._starts)]
        self._winners: list[tuple[int, Schedule]] = []

    @classmethod
    def plan_search(
        cls, task: BaseTask, budget: int, pilots: int, earlier: Plan | None, width: int | None
    ) -> Plan:
        """Validation gets only a twentieth, for the finalists are averages that differ little."""
        task.check_copying()
        left = budget - pilots
        finalists = 2 if left < 600 else 3
        search = left - max(min(left // 20, finalists * MAX_VALIDATION_SEEDS), finalists)
        # Under noise a large population is worth more than many meta-generations, up to a point.
        size = min(max(math.isqrt(max(5 * search // 2, 0)), MIN_POPULATION), MAX_POPULATION)
        size = max(width - 1, MIN_POPULATION) if width else size
        meta_gens = max(search // (size + 1), 1)
        size = size if width else max(search // meta_gens - 1, MIN_POPULATION)
        return Plan(
            pilot_seeds=pilots,
            width=size + 1,
            meta_gens=meta_gens * (search > size),
            rounds=(Rung(size, 1),),
            finalists=finalists,
            validation_seeds=(left - meta_gens * (size + 1)) // finalists,
        )

    def race(self, plan: Plan) -> Step[Race]:
        context, task, size = self.context, self.task, plan.population
        seed = next(self.seeds(context.meta_gen))
        ranges = [reward.reach for reward in task.rewards.values()]
        exploring_seed = hash_seed(context.seed, EXPLORING_KEY, context.meta_gen)
        lineages = Lineages(self._centres[-1], ranges, size, exploring_seed)
        # The baseline goes along as the last member, and neither copies nor is copied.
        candidates = [*range(context.n_candidates + 1, context.n_candidates + 1 + size), BASELINE]
        parents: list[Parent] = []
        for number, start in enumerate(self._starts):
            until = min(start + self._length, task.generations)
            first = Segment(number, until, is_last=until == task.generations)
            later = [first._replace(source=context.n_trainings + x, seed=y) for x, y in parents]
            schedules = [*map(self._table, lineages.answers), task.baseline]
            members = zip(candidates, schedules, later or [first] * (size + 1), strict=True)
            jobs = [Job("search", x, own, seed, segment=part) for x, own, part in members]
            results = yield from context.train(jobs)
            if not first.is_last:
                merits = [x.objective and task.sign * x.objective for x in results[:size]]
                parents = [*lineages.go_on(merits), Parent(size, None)]

        entrants = dict(map(self.propose, schedules[:size]))
        standings = Standings({x: [y] for x, y in zip(candidates, results, strict=True)}, task.sign)
        race = Race.of_one_round(entrants, [seed], standings)
        self._winners.append((race.ranking[0], entrants[race.ranking[0]]))
        answers = dict(zip(entrants, lineages.answers, strict=True))
        best = mean_answers([answers[each] for each in race.ranking[: size // 2]])
        self._centres.append(mean_answers([self._centres[-1], best]) if context.meta_gen else best)
        return race

    def finalists(self) -> Iterator[Finalist]:
        """A single lineage carries much luck, so the mean of those that have won comes first."""
        settled = (len(self._winners) + 2) // 3
        mean = self.propose(self._table(mean_answers(self._centres[-settled:])))
        return (Finalist(*each, complexity=1) for each in [mean, *reversed(self._winners)])

    def _table(self, answers: Answers) -> Table:
        rewards = self.task.rewards
        rows = {at: rewards_at(rewards, t) for at, t in zip(self._starts, answers, strict=False)}
        return Table(rows, rewards=rewards)
