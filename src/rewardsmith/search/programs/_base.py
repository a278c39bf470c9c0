"""What the searches for a program share: the races, the taste for short ones, and the finalists."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, cast

from msgspec import structs

from rewardsmith.evidence import ALPHA, Pairs, check_guards, n_failures
from rewardsmith.execution import BASELINE
from rewardsmith.schedules import NO_BONUS, Program
from rewardsmith.schedules.expression import Tree, unparse
from rewardsmith.tasks import BaseTask, TrialResult

from .._base import Finalist, Search
from .._context import Context, Step
from .._pilot import Pilot
from .._plan import Plan, plan_races
from .._race import Race, run_race
from ._samples import Samples
from ._terms import ablations, sum_of, terms_of

MAX_PILOTS = 12
TRAININGS_A_PILOT = 60
VALIDATED_BUDGET = 72  # a smaller one buys too few seeds to tell finalists apart
KEPT_SHARE = 6  # one in so many of a race's entrants leads the race before
PRICE_OF_A_NODE = 0.004  # as a share of the best margin
SLACK = 0.1  # of the best margin, by which another finalist may fall short
MIN_GUARD_SEEDS = 3
SHORTENING_RACES = 2  # the last so many also try the leaders without some of their terms


class Ranked(NamedTuple):
    """A program, as it did in a race."""

    candidate: int
    program: Program
    margin: float
    results: Sequence[TrialResult]


class ProgramSearch(Search):
    """Races new programs against the last leaders, and at the end against their own parts.

    The usual rewards keep their hand-tuned values.
    """

    finds_programs = True
    samples_candidates = False  # as well as the pilot

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        self.ranking: list[Ranked] = []  # of the last race
        self.baselines: Sequence[TrialResult] = ()
        self._entered = [(BASELINE, NO_BONUS)]
        self._has_gained = False  # in any race, since the baseline has its lucky seeds too
        self._n_to_come = 0  # meta-generations of this stage
        self.take_samples(pilot.results)
        if not self.samples:
            raise ValueError(
                "the pilot trainings gave no finite signals: the learner must add "
                f"trial.bonus({', '.join(f'{x}=...' for x in self.task.signals)}) to its reward"
            )

    @abstractmethod
    def offspring(self, count: int) -> Iterator[Tree]:
        """Yield up to so many new programs. Each is entered before the next is asked for."""

    def learn(self) -> None:
        """Take note of a race that has just been ranked."""

    @classmethod
    def plan_search(
        cls, task: BaseTask, budget: int, pilots: int, earlier: Plan | None, width: int | None
    ) -> Plan:
        if not task.signals:
            raise ValueError(
                f"the search {cls.name!r} writes programs of a task's signals, and this task has "
                "none. A Task, GymTask or WorldTask takes them as signals={...}"
            )
        if not earlier:
            pilots = max(pilots, min(budget // TRAININGS_A_PILOT, MAX_PILOTS), 1)
        finalists = (2 if budget < 300 else 3) + bool(earlier)
        return plan_races(budget, pilots, earlier, width, finalists * (budget >= VALIDATED_BUDGET))

    def take_samples(self, results: Sequence[TrialResult]) -> None:
        self.samples = Samples(list(self.task.signals), results)
        entered = reversed(self._entered)
        self._by_fingerprint = {self.samples.fingerprint(x[1].tree): x for x in entered}

    def twin_of(self, tree: Tree) -> Program | None:
        """Return an earlier program that pays the same, which may be ``NO_BONUS``."""
        entered = self._by_fingerprint.get(self.samples.fingerprint(tree))
        return entered[1] if entered else None

    def race(self, plan: Plan) -> Step[Race]:
        self._n_to_come = (self._n_to_come or plan.meta_gens) - 1
        size = plan.population
        entrants = {x.candidate: x.program for x in self.ranking[: max(size // KEPT_SHARE, 1)]}
        if self._n_to_come < min(SHORTENING_RACES, plan.meta_gens // 2):
            entrants |= map(self._enter, islice(self._shorter(), size // 2))
        entrants |= map(self._enter, self.offspring(size - len(entrants)))
        for each in self.ranking:  # if new ones were lacking
            if len(entrants) < size:
                entrants.setdefault(each.candidate, each.program)

        holder = self.incumbent
        incumbent = {holder.candidate: holder.schedule} if holder and plan.duel_seeds else {}
        seeds = self.seeds(self.context.meta_gen)
        sampled = {
            candidate: structs.replace(program, is_sampled=True)
            for candidate, program in (entrants if self.samples_candidates else {}).items()
        }
        race = yield from run_race(self.context, entrants | sampled, plan.rounds, seeds, incumbent)
        self.ranking = self._ranked(race, entrants)
        self._has_gained |= self.ranking[0].margin > 0
        self.baselines = race.overall.results[BASELINE]
        self.learn()
        return race._replace(entrants=entrants)

    def finalists(self) -> Iterator[Finalist]:
        """The best, the shortest that did nearly as well, the incumbent, and other such leaders."""
        assert self.incumbent is not None
        best, (held, schedule, *_, margin, _) = self.ranking[0], self.incumbent
        if not self._has_gained:
            yield Finalist(BASELINE, self.task.baseline)
            return
        least = best.margin - SLACK * abs(best.margin)
        close = [x for x in self.ranking[1:] if x.margin >= least]
        close = [x for x in close if len(x.results) == len(best.results)]
        shortest = min([best, *close], key=lambda each: each.program.size)
        incumbent = Ranked(held, cast(Program, schedule), margin, ())
        for each in best, shortest, incumbent, *close:
            yield Finalist(each.candidate, each.program, each.program.size, each.margin)

    def _enter(self, tree: Tree) -> tuple[int, Program]:
        """Return the candidate that pays as this does, which is new unless one already did."""
        if (fingerprint := self.samples.fingerprint(tree)) not in self._by_fingerprint:
            task = self.task
            program = Program(unparse(tree), values=task.hand_tuned, rewards=task.rewards)
            program = task.fitted(program)
            self._entered.append((self.context.propose(program), program))
            self._by_fingerprint[fingerprint] = self._entered[-1]
        return self._by_fingerprint[fingerprint]

    def _shorter(self) -> Iterator[Tree]:
        for leader in self.ranking[:2]:
            terms = terms_of(leader.program.tree)
            peaks = {term: abs(each) * self.samples.peak(term) for term, each in terms.items()}
            trees = map(sum_of, ablations(terms, sorted(terms, key=peaks.__getitem__)[::-1]))
            yield from (tree for tree in trees if self.twin_of(tree) != NO_BONUS)

    def _ranked(self, race: Race, programs: dict[int, Program]) -> list[Ranked]:
        """Rank as the race did, but charge for length, and put last what a guard forbids."""
        task, overall = self.task, race.overall
        ranking = [
            Ranked(each, programs[each], overall.margin(each), overall.results[each])
            for each in race.ranking
        ]
        price = PRICE_OF_A_NODE * abs(ranking[0].margin)

        def is_forbidden(results: Sequence[TrialResult]) -> bool:
            if not task.guards or len(results) < MIN_GUARD_SEEDS:
                return False
            pairs = Pairs(results, overall.results[BASELINE][: len(results)], task.sign)
            return any(x.is_worse for x in check_guards(pairs, task.guard_signs, ALPHA).values())

        def rank(each: Ranked) -> tuple[float, ...]:
            size, results = each.program.size, each.results
            faults = is_forbidden(results), -len(results), n_failures(results)
            return *faults, price * size - each.margin, size

        return sorted(ranking, key=rank)
