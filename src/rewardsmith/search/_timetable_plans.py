"""How the searches for timetables spend what the default search's plan leaves beside its test."""

import math

from ._plan import MAX_VALIDATION_SEEDS, Plan, Round

SEED_CHECK_TRAININGS = 2  # a timetable reads no scores, so its pilot only tries one seed twice
MIN_POPULATION, MAX_POPULATION = 4, 64
MAX_META_GENS = 60  # of CMA-ES: once a budget buys this many, more of it buys more seeds in each
MAX_SEEDS = 64


class _Shares:
    """Validation gets only a twentieth, for its finalists are averages that differ little."""

    def __init__(self, default: Plan, control_seeds: int) -> None:
        self._default = default
        self._control_seeds = control_seeds
        self._pilot_seeds = min(default.pilot_seeds, SEED_CHECK_TRAININGS)
        costs = default.costs
        freed = costs["pilot"] - self._pilot_seeds + costs["control"] - control_seeds
        self._both = int(costs["search"] + costs["validation"] + freed)
        self._finalists = 2 if self._both < 600 else 3
        validation = min(self._both // 20, self._finalists * MAX_VALIDATION_SEEDS)
        self.search = self._both - max(validation, self._finalists)

    def plan(self, meta_gens: int, each: Round) -> Plan:
        left = self._both - meta_gens * (each.controllers + 1) * each.seeds
        return Plan(
            pilot_seeds=self._pilot_seeds,
            meta_gens=meta_gens,
            rounds=(each,),
            finalists=self._finalists,
            validation_seeds=left // self._finalists,
            persistence_seeds=self._default.persistence_seeds,
            test_seeds=self._default.test_seeds,
            control_seeds=self._control_seeds,
        )


def plan_constants(default: Plan, earlier: Plan | None) -> Plan:
    """The population is of mirrored pairs, and an extension cannot change its size."""
    shares = _Shares(default, control_seeds=0)  # constants are their own average
    population = earlier.population if earlier else _bounded(2 * math.isqrt(2 * shares.search // 3))
    seeds = min(max(shares.search // (MAX_META_GENS * (population + 1)), 1), MAX_SEEDS)
    meta_gens = shares.search // ((population + 1) * seeds)
    if meta_gens and not earlier:  # what is left over makes the population larger
        population = (shares.search // (meta_gens * seeds) - 1) // 2 * 2
    return shares.plan(meta_gens, Round(population, seeds))


def plan_pbt(default: Plan) -> Plan:
    shares = _Shares(default, default.control_seeds)
    meta_gens = max(shares.search // (_bounded(math.isqrt(5 * shares.search // 2)) + 1), 1)
    return shares.plan(meta_gens, Round(shares.search // meta_gens - 1, 1))


def _bounded(population: int) -> int:
    """Under noise a large population is worth more than many meta-generations, up to a point."""
    return min(max(population, MIN_POPULATION), MAX_POPULATION)
