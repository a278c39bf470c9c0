"""The search for a controller: NEAT breeds networks, the surrogate aims them, and they race."""

from collections.abc import Iterator
from itertools import islice

from rewardsmith.neat import Genome
from rewardsmith.schedules import Controller, Schedule
from rewardsmith.tasks import BaseTask

from ._base import Finalist, Search
from ._breeder import Breeder
from ._context import Context, Step
from ._pilot import Pilot
from ._plan import Plan, plan_races
from ._race import Race, run_race

HOPEFUL = -1.5  # a caution that puts back all that may do no good, for the validation to judge


class NeatSearch(Search):
    name = "neat"
    finds_schedules = True
    reads_scores = True

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        self._scale = pilot.scale
        self._breeder = Breeder(context, plan)
        self._known: dict[Genome, int] = {}  # the last meta-generation's, so elites keep a number
        self._n_to_come = 0  # meta-generations of this stage

    @classmethod
    def plan_search(
        cls, task: BaseTask, budget: int, pilots: int, earlier: Plan | None, width: int | None
    ) -> Plan:
        finalists = 2 if budget < 300 else 3 if budget < 1500 else 5
        return plan_races(budget, pilots, earlier, width, finalists + bool(earlier and budget > 50))

    @property
    def n_species(self) -> int:
        return self._breeder.neat.n_species

    def race(self, plan: Plan) -> Step[Race]:
        genomes, meta_gen = self._breeder.ask(plan), self.context.meta_gen
        entrants = dict(self._enter(genome, self._known.pop(genome, None)) for genome in genomes)
        self._known = dict(zip(genomes, entrants, strict=True))
        self._n_to_come = (self._n_to_come or plan.meta_gens) - 1
        n_next = plan.rounds[0].seeds if self._n_to_come else 0
        next_seeds = list(islice(self.seeds(meta_gen + 1), n_next))
        holder = self.incumbent
        incumbent = {holder.candidate: holder.schedule} if holder and plan.duel_seeds else {}

        seeds = self.seeds(meta_gen)
        race = yield from run_race(
            self.context, entrants, plan.rounds, seeds, incumbent, next_seeds
        )
        ran = (entrants | incumbent).items()
        self._breeder.tell(
            plan, race, {x: own.genome for x, own in ran if isinstance(own, Controller)}
        )
        return race

    def finalists(self) -> Iterator[Finalist]:
        """The best constants, the best course in time alone, and then controllers that react."""
        assert self.incumbent is not None
        breeder, acquisition = self._breeder, self._breeder.acquisition
        acquisition.fit(thoroughly=True)
        yield (constants := self.simplest_constants(acquisition))
        course = acquisition.answer()
        level = acquisition.space.point_of(constants.schedule.extremes()[0])
        lead = acquisition.lead(course, acquisition.space.origin if level is None else level)
        if course[acquisition.space.n_levels :].any():
            timed = self._enter(breeder.timed(course))
            yield Finalist(*timed, complexity=1, gain=constants.gain + lead.mean, lead=lead)
        settled, latest = breeder.averages()
        yield Finalist(*self._enter(settled), complexity=2, lead=lead)
        fewer = self.simplest_constants(acquisition, HOPEFUL)
        if 0 < self._n_changes(fewer) < self._n_changes(constants):
            yield fewer._replace(complexity=-1)
        yield Finalist(self.incumbent.candidate, self.incumbent.schedule, complexity=2)
        yield Finalist(*self._enter(latest), complexity=2, lead=lead)

    def _n_changes(self, finalist: Finalist) -> int:
        return len(finalist.schedule.extremes()[0].items() - self.task.hand_tuned.items())

    def _enter(self, genome: Genome, candidate: int | None = None) -> tuple[int, Schedule]:
        task = self.task
        controller = Controller(task.rewards, task.horizon, task.period, self._scale, genome)
        return self.propose(controller) if candidate is None else (candidate, controller)
