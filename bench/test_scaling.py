"""Time against the size of the work, through Python, on a level that nothing was tuned on."""

import dataclasses
import statistics

import numpy as np
import pytest

import rewardsmith as rs
from bench.conftest import ONE_CORE, core_seconds
from bench.trainings import alone, ticks_of, together
from rewardsmith.envs.skyline import SKYLINE_NEAT

pytestmark = ONE_CORE

LEVEL = rs.generate_level(2718)
GENERATIONS = 20
GENOMES = 3000  # in each generation, over all trainings
LEAST = 0.5  # of the usual rate of work


def skyline(skill="expert", **neat):
    config = dataclasses.replace(SKYLINE_NEAT, **neat)
    return rs.skyline(LEVEL, skill, generations=GENERATIONS, neat=config)


def seeds_for(task, n_genomes=GENOMES):
    return range(max(n_genomes // task.neat.population, 1))


def usual_rate():
    task = skyline()
    return together(task, seeds_for(task)) / core_seconds(lambda: together(task, seeds_for(task)))


@pytest.mark.parametrize(
    ("work", "changes"),
    [
        ("population 10", {"population": 10}),
        ("population 1,000", {"population": 1000}),
        ("population 10,000", {"population": 10_000}),
        ("recurrent networks", {"recurrent": True}),
        ("skilled", {"skill": "skilled"}),
        ("novice", {"skill": "novice"}),
    ],
    ids=lambda each: each.replace(" ", "-") if isinstance(each, str) else "",
)
def test_trainings_in_a_search(benchmark, ratio, work, changes):
    task = skyline(**changes)
    ours = benchmark.pedantic(together, (task, seeds_for(task)), rounds=2) / benchmark.stats["min"]
    ratio(ours, usual_rate(), unit="ticks/s", work=work, against="the defaults", target=LEAST)


def test_a_small_training_alone(benchmark, ratio):
    """Ten genomes cannot fill sixteen lanes, so this has no target."""
    trials = benchmark.pedantic(alone, (skyline(population=10), range(30)), rounds=3)
    ours = ticks_of(trials) / benchmark.stats["min"]
    labels = {"work": "population 10, one training at a time", "against": "the defaults"}
    ratio(ours, usual_rate(), unit="ticks/s", **labels)


@pytest.mark.parametrize("n_hidden", [10, 100])
def test_hidden_nodes(benchmark, ratio, n_hidden):
    """A tick's work is its connections, so the rates are of those."""

    def n_connections(task):
        return statistics.mean(each.n_enabled for each in rs.Neat(task.neat, seed=0).ask())

    task = skyline(n_hidden=n_hidden)
    seeds = seeds_for(task, 300)
    ticks = benchmark.pedantic(together, (task, seeds), rounds=2) / benchmark.stats["min"]
    ratio(
        ticks * n_connections(task),
        usual_rate() * n_connections(skyline()),
        unit="connections/s",
        work=f"{n_hidden} hidden nodes ({n_connections(task):,.0f} connections)",
        against=f"the defaults ({n_connections(skyline()):.0f})",
        target=LEAST,
    )


@pytest.mark.parametrize("population", [10, 1000, 10_000])
def test_ask_and_tell(benchmark, ratio, population):
    inputs = np.random.default_rng(0).random((100, 16))

    def evolve(population):
        for seed in range(max(GENOMES // population, 1)):
            engine = rs.Neat(dataclasses.replace(SKYLINE_NEAT, population=population), seed=seed)
            for _ in range(GENERATIONS):
                engine.tell(engine.ask().activate(inputs)[:, :, 0].std(axis=1))
        return (seed + 1) * population * GENERATIONS

    ours = benchmark.pedantic(evolve, (population,), rounds=2) / benchmark.stats["min"]
    ratio(
        ours,
        evolve(150) / core_seconds(lambda: evolve(150), repeats=2),
        unit="genomes/s",
        work=f"`rs.Neat` on 100 samples, population {population:,}",
        against="population 150",
        target=LEAST if population > 150 else None,  # below that, the calls from Python count
    )
