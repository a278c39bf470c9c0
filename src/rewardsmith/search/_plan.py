"""How a budget of trainings is split. It depends on counts alone, never on the clock."""

import math
from typing import NamedTuple

from msgspec import Struct, structs

from rewardsmith import _checks
from rewardsmith.evidence import MIN_SEEDS

MIN_BUDGET = 20
MAX_BUDGET = 100_000_000
VERDICT_BUDGET = 5 * MIN_SEEDS  # the least that buys a test of MIN_SEEDS
META_GENS = 16  # once a budget buys this many, more of it buys more seeds in each

# A batch of trainings is held in memory, so past these a budget buys only more meta-generations.
MAX_TEST_SEEDS = 2000
MAX_VALIDATION_SEEDS = 400
MAX_POPULATION = 32
MAX_ROUND_SEEDS = 32  # and twice as many in the second round


class Round(NamedTuple):
    """The best ``controllers`` so far, and the baseline, train on ``seeds`` more shared seeds."""

    controllers: int
    seeds: int


class Plan(Struct, frozen=True, kw_only=True):
    """The counts of one stage of a run.

    Attributes:
        pilot_seeds: Baseline trainings that find the scale of the scores.
        duel_seeds: The last round's, if the champion defends its title there; else margins decide.
        persistence_seeds: Search seeds for the chosen controller and the baseline.
        control_seeds: The test seeds on which the controller's average is also trained.
    """

    pilot_seeds: int = 0
    meta_gens: int
    rounds: tuple[Round, ...]
    duel_seeds: int = 0
    finalists: int = 0
    validation_seeds: int = 0
    persistence_seeds: int = 0
    test_seeds: int = 0
    control_seeds: int = 0

    @property
    def population(self) -> int:
        return self.rounds[0].controllers

    @property
    def is_smoke(self) -> bool:
        return not self.finalists

    @property
    def costs(self) -> dict[str, int]:
        """The most trainings that each phase can take."""
        return {
            "pilot": self.pilot_seeds,
            "search": self.meta_gens * _cost(self.rounds, self.duel_seeds),
            "validation": self.finalists * self.validation_seeds,
            "persistence": 2 * self.persistence_seeds,
            "test": 2 * self.test_seeds,
            "control": self.control_seeds,
        }

    @property
    def trainings(self) -> int:
        return sum(self.costs.values())


SMOKE_PLAN = Plan(meta_gens=3, rounds=(Round(6, 1),))


def make_plan(budget: int, *, needs_pilot: bool, earlier: Plan | None = None) -> Plan:
    """Split a budget, or what an extension adds to a run whose last plan was ``earlier``."""
    _checks.whole("budget", budget, MIN_BUDGET, MAX_BUDGET)
    test = min(max(budget // 10, min(MIN_SEEDS, budget // 5)), MAX_TEST_SEEDS)
    if earlier:
        test = max(test, min(earlier.test_seeds, budget // 5))
    persistence = max(test // 8, 10) if test >= MIN_SEEDS else 0
    left = budget - 2 * test - test // 2 - 2 * persistence
    return structs.replace(
        plan_to_pick(left, needs_pilot=needs_pilot, earlier=earlier),
        persistence_seeds=persistence,
        test_seeds=test,
        control_seeds=test // 2,
    )


def plan_to_pick(budget: int, *, needs_pilot: bool, earlier: Plan | None = None) -> Plan:
    """Split the trainings that find an answer, and test nothing."""
    pilot = min(max(budget // 50, 3), 24) if needs_pilot else 0
    finalists = 2 if budget < 300 else 3 if budget < 1500 else 5
    validation = min(max(budget // 12 // finalists, 1), MAX_VALIDATION_SEEDS)
    left = budget - pilot - finalists * validation

    per_meta_gen = left // min(max(math.isqrt(left) * 3 // 5, 1), META_GENS)
    population = (
        earlier.population if earlier else min(max(per_meta_gen * 3 // 5, 4), MAX_POPULATION)
    )
    rounds = _rounds(population, per_meta_gen)
    duel = rounds[-1].seeds if len(rounds) > 1 else 0
    meta_gens = left // _cost(rounds, duel)
    left -= meta_gens * _cost(rounds, duel)
    return Plan(
        pilot_seeds=pilot,
        meta_gens=meta_gens,
        rounds=rounds,
        duel_seeds=duel,
        finalists=finalists,
        validation_seeds=validation + left // finalists,
    )


def _rounds(population: int, trainings: int) -> tuple[Round, ...]:
    """Spend about so many trainings: on all, and then on the best quarter if that leaves enough."""
    first = Round(population, min(max(trainings * 2 // 3 // (population + 1), 1), MAX_ROUND_SEEDS))
    leaders = max(population // 4, 2)
    seeds = (trainings - _cost((first,), 0)) // (leaders + 2)
    return (first, Round(leaders, min(seeds, 2 * MAX_ROUND_SEEDS))) if seeds > 0 else (first,)


def _cost(rounds: tuple[Round, ...], duel_seeds: int) -> int:
    return sum((controllers + 1) * seeds for controllers, seeds in rounds) + duel_seeds
