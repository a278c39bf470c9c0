"""What every search does, and what they share: the incumbent, and the record of each step."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from statistics import fmean
from typing import ClassVar, NamedTuple

from msgspec import structs

from rewardsmith.evidence import MIN_SEEDS
from rewardsmith.execution import BASELINE
from rewardsmith.schedules import Constants, Controller, Schedule
from rewardsmith.tasks import BaseTask, Stream, TrialResult, seeds_from

from ._context import Context, Step
from ._pilot import Pilot, n_pilots
from ._plan import MAX_TEST_SEEDS, Plan, plan_test
from ._race import Race, Standings
from ._records import MetaGenStats
from .surrogate import CAUTION, Acquisition, Estimate

INNER_SEED_KEY = 0x1177


class Incumbent(NamedTuple):
    """The best candidate so far, as it stood in the race that made it so."""

    candidate: int
    schedule: Schedule
    meta_gen: int
    fitness: float
    baseline_fitness: float
    margin: float
    results: list[TrialResult]


class Finalist(NamedTuple):
    """A candidate for a run's answer.

    Attributes:
        complexity: 0 for constants, 1 if it changes with time, and 2 if it reacts to the training.
            It is -1 for constants with fewer changes than the surrogate is sure will do.
        gain: Over the baseline, as the surrogate expects it.
        lead: Over the best constants, as the surrogate expects it.
    """

    candidate: int
    schedule: Schedule
    complexity: int = 0
    gain: float = 0.0
    lead: Estimate | None = None


class Search(ABC):
    """A way of proposing candidates. A subclass has the three abstract methods, and a ``name``."""

    name: ClassVar[str]
    finds_schedules: ClassVar[bool] = False  # which change during a training
    finds_programs: ClassVar[bool] = False  # and so needs the pilot to sample the signals
    reads_scores: ClassVar[bool] = False  # whether its candidates do, and so need their scale

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        self.context = context
        self.task = context.task
        self.incumbent: Incumbent | None = None

    @classmethod
    @abstractmethod
    def plan_search(
        cls, task: BaseTask, budget: int, pilots: int, earlier: Plan | None, width: int | None
    ) -> Plan:
        """Split the trainings that find an answer, of which ``pilots`` are spoken for."""

    @abstractmethod
    def race(self, plan: Plan) -> Step[Race]:
        """Propose candidates, ask for their trainings, and learn from those."""

    @abstractmethod
    def finalists(self) -> Iterator[Finalist]:
        """Yield the candidates worth validating, the likeliest first. Some may come twice."""

    @classmethod
    def plan(
        cls,
        task: BaseTask,
        budget: int,
        earlier: Plan | None = None,
        pilots: int | None = None,
        width: int | None = None,
    ) -> Plan:
        """Split a budget, or what an extension adds to a run whose last plan was ``earlier``.

        Raises:
            ValueError: The search cannot work on this task.
        """
        if cls.finds_schedules and not task.follows_schedules:
            raise ValueError(
                f"the search {cls.name!r} changes rewards during a training, but this task takes "
                "them only once: use the search 'constants'"
            )
        test = plan_test(budget, earlier, of_schedule=cls.finds_schedules)
        left = budget - test.trainings
        if pilots is None:
            pilots = 0 if earlier else n_pilots(task, left, cls.reads_scores)
        search = cls.plan_search(task, left, pilots, earlier, width)
        takes_spare = test.test_seeds >= MIN_SEEDS or (cls.finds_programs and not search.finalists)
        spare = max(left - search.trainings, 0) // 2 * takes_spare
        return structs.replace(
            search,
            search=cls.name,
            is_sequential=True,
            persistence_seeds=test.persistence_seeds,
            test_seeds=min(test.test_seeds + spare, MAX_TEST_SEEDS),
            control_seeds=test.control_seeds,
        )

    @classmethod
    def opening(cls, context: Context, plan: Plan) -> Iterator[Schedule]:
        """Yield its first candidates, if they may train beside the pilot."""
        return iter(())

    @property
    def n_species(self) -> int:
        return 0

    @property
    def note(self) -> str | None:
        """What a reader of the result should know of how the search went."""
        return None

    def seeds(self, meta_gen: int) -> Iterator[int]:
        """Yield the seeds that a meta-generation's candidates share."""
        return seeds_from(Stream.SEARCH, self.context.seed, meta_gen, INNER_SEED_KEY)

    def propose(self, schedule: Schedule) -> tuple[int, Schedule]:
        return self.context.propose(schedule), schedule

    def simplest_constants(self, acquisition: Acquisition, caution: float = CAUTION) -> Finalist:
        """Return the best constants, with no change or digit that the evidence does not need."""
        space, rewards = acquisition.space, self.task.rewards
        point = acquisition.answer(constants_only=True, caution=caution)
        values = {name: rewards[name].rounded(x) for name, x in space.values(point).items()}
        if values == self.task.hand_tuned:
            return Finalist(BASELINE, Constants(values, rewards))
        gain = acquisition.lead(point, space.origin).mean
        return Finalist(*self.propose(Constants(values, rewards)), gain=gain)

    def step(self, plan: Plan) -> Step[MetaGenStats]:
        """Run one meta-generation."""
        context = self.context
        n_trainings, n_ticks, n_species = context.n_trainings, context.n_ticks, self.n_species
        race = yield from self.race(plan)
        standings, best = race.overall, race.ranking[0]
        self.incumbent = incumbent = self._incumbent_after(race)
        genome = incumbent.schedule.genome if isinstance(incumbent.schedule, Controller) else None
        context.meta_gen += 1
        return MetaGenStats(
            meta_gen=context.meta_gen - 1,
            inner_seeds=tuple(race.seeds),
            candidate_count=len(race.entrants) + 1,
            baseline_fitness=standings.fitness(BASELINE),
            best_fitness=standings.fitness(best),
            mean_fitness=fmean([standings.fitness(each) for each in race.entrants]),
            margin=standings.margin(best),
            champion_meta_gen=incumbent.meta_gen,
            best_meta_fitness=incumbent.fitness,
            champion_baseline_fitness=incumbent.baseline_fitness,
            baseline_clears=standings.n_clears(BASELINE),
            best_clears=standings.n_clears(best),
            species=n_species,
            champion_nodes=len(genome.nodes) if genome else 0,
            champion_connections=genome.n_enabled if genome else 0,
            trainings=context.n_trainings - n_trainings,
            ticks=context.n_ticks - n_ticks,
        )

    def _incumbent_after(self, race: Race) -> Incumbent:
        """A duel on fresh seeds decides, if there was one, or else the margins. A tie keeps it."""

        def promoted(candidate: int, by: Standings) -> Incumbent:
            scores = by.fitness(candidate), by.fitness(BASELINE), by.margin(candidate)
            schedule, meta_gen = race.entrants[candidate], self.context.meta_gen
            return Incumbent(candidate, schedule, meta_gen, *scores, by.results[candidate])

        holder, best = self.incumbent, race.ranking[0]
        if holder and race.challenger is not None:
            winner = race.rounds[-1].ranked([holder.candidate, race.challenger])[0]
            return holder if winner == holder.candidate else promoted(winner, race.rounds[-1])
        if holder and race.overall.margin(best) <= holder.margin:
            return holder
        return promoted(best, race.overall)
