"""How a budget of trainings is split. It depends on counts alone, never on the clock."""

import math
from typing import NamedTuple

from msgspec import Struct

from rewardsmith import _checks
from rewardsmith.evidence import MIN_SEEDS, Design

COMPARE = "compare"  # in place of a search's name, for a run that only tests a given schedule
MIN_BUDGET = 20
MIN_COMPARE_BUDGET = 12
MAX_COMPARE_SEEDS = 1_000_000
MAX_BUDGET = 100_000_000
VERDICT_BUDGET = 5 * MIN_SEEDS  # the least that buys a test of MIN_SEEDS
MIN_CONTROLLED_SEEDS = 10  # a smaller test spares no trainings for a schedule's average

# A round of trainings is held in memory, so past these a budget buys only more meta-generations.
MAX_TEST_SEEDS = 2000
MAX_VALIDATION_SEEDS = 400
MAX_POPULATION = 32
MAX_ROUND_SEEDS = 32  # and twice as many in the second round
META_GENS = 16  # once a budget buys this many, more of it buys more seeds in each
MIN_TEST_SEEDS = Design(0).fewest_seeds
MAX_WIDTH = 256


class Rung(NamedTuple):
    """The best ``candidates`` so far, and the baseline, train on ``seeds`` more shared seeds."""

    candidates: int
    seeds: int


class Plan(Struct, frozen=True, kw_only=True):
    """The counts of one stage of a run.

    Attributes:
        search: The name of the search that it is for.
        pilot_seeds: Trainings that check the learner, and find the scale of its scores.
        rounds: Those of each meta-generation, if its candidates race on shared seeds.
        singles: Otherwise, how many candidates are trained once each, ``width`` at a time.
        duel_seeds: The last round's, if the incumbent is challenged there; else margins decide.
        persistence_seeds: Search seeds for the answer and the baseline.
        test_seeds: The most that the test may take.
        control_seeds: The test seeds on which a schedule's average is also trained.
        is_sequential: Whether the test stops once its answer is settled or hopeless.
    """

    search: str = "neat"
    pilot_seeds: int = 0
    meta_gens: int = 0
    rounds: tuple[Rung, ...] = ()
    singles: int = 0
    width: int = 1
    duel_seeds: int = 0
    finalists: int = 0
    validation_seeds: int = 0
    persistence_seeds: int = 0
    test_seeds: int = 0
    control_seeds: int = 0
    is_sequential: bool = False

    @property
    def population(self) -> int:
        return self.rounds[0].candidates

    @property
    def is_smoke(self) -> bool:
        return not self.test_seeds

    @property
    def costs(self) -> dict[str, int]:
        """The most trainings that each phase can take."""
        return {
            "pilot": self.pilot_seeds,
            "search": self.meta_gens * cost_of(self.rounds, self.duel_seeds) + self.singles,
            "validation": self.finalists * self.validation_seeds,
            "persistence": 2 * self.persistence_seeds,
            "test": 2 * self.test_seeds,
            "control": self.control_seeds,
        }

    @property
    def trainings(self) -> int:
        return sum(self.costs.values())

    def design(self, number: int = 1) -> Design:
        """Return its test, as the run's first or a later one."""
        return Design(self.test_seeds, self.is_sequential, number)


class Stage(Struct, frozen=True):
    """The first part of a run, or an extension. ``budget`` is the run's total at its end."""

    budget: int
    plan: Plan


SMOKE = "smoke"
SMOKE_PLAN = Plan(meta_gens=3, rounds=(Rung(6, 1),))


def plan_test(budget: int, earlier: Plan | None, *, of_schedule: bool) -> Plan:
    """Return the part of a budget that judges an answer, which may change during a training."""
    test = max(budget // 10, MIN_SEEDS) if budget >= VERDICT_BUDGET else budget // 6
    test = min(max(test, MIN_TEST_SEEDS + bool(earlier)), MAX_TEST_SEEDS)
    if of_schedule:  # whose search needs more than the smallest test would leave
        test = min(test, budget // 5)
    return Plan(
        persistence_seeds=max(test // 8, 10) if of_schedule and test >= MIN_SEEDS else 0,
        test_seeds=test,
        control_seeds=max(test // 4, 5) if of_schedule and test >= MIN_CONTROLLED_SEEDS else 0,
    )


def plan_races(
    budget: int, pilots: int, earlier: Plan | None, width: int | None, finalists: int
) -> Plan:
    """Split the trainings that find an answer into races, and a validation of any finalists."""
    validation = min(max(budget // 12 // finalists, 1), MAX_VALIDATION_SEEDS) if finalists else 0
    left = max(budget - pilots - finalists * validation, 0)
    per_meta_gen = left // min(max(math.isqrt(left) * 3 // 5, 1), META_GENS)
    population = min(per_meta_gen * 3 // 5, MAX_POPULATION) if width is None else width - 1
    population = earlier.population if earlier else max(population, 4)

    # All train on some seeds, and then the best quarter on more, if that leaves enough.
    n_seeds = min(max(per_meta_gen * 2 // 3 // (population + 1), 1), MAX_ROUND_SEEDS)
    rounds: tuple[Rung, ...] = (Rung(population, n_seeds),)
    leaders = max(population // 4, 2)
    more = min((per_meta_gen - cost_of(rounds)) // (leaders + 2), 2 * MAX_ROUND_SEEDS)
    rounds += (Rung(leaders, more),) if more > 0 else ()
    duel = max(more, 0) if finalists else 0
    meta_gens, left = divmod(left, cost_of(rounds, duel))
    return Plan(
        pilot_seeds=pilots,
        meta_gens=meta_gens,
        rounds=rounds,
        width=width or population + 1,
        duel_seeds=duel,
        finalists=finalists,
        validation_seeds=validation + left // finalists if finalists else 0,
    )


def plan_comparison(seeds: int = 0, budget: int | None = None) -> Plan:
    """Return a test of exactly so many seeds, or else a sequential one within a budget."""
    if budget is None:
        return Plan(search=COMPARE, test_seeds=_checks.whole("seeds", seeds, 2, MAX_COMPARE_SEEDS))
    budget = _checks.whole("budget", budget, MIN_COMPARE_BUDGET, 2 * MAX_COMPARE_SEEDS)
    return Plan(search=COMPARE, test_seeds=budget // 2, is_sequential=True)


def cost_of(rounds: tuple[Rung, ...], duel_seeds: int = 0) -> int:
    return sum((candidates + 1) * seeds for candidates, seeds in rounds) + duel_seeds
