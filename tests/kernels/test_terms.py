"""A generation's row of progress ends in the terms of the genome that has its score."""

import dataclasses
import statistics

import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.envs.skyline import HAND_TUNED, SKYLINE_NEAT, make_world
from rewardsmith.kernels import core
from rewardsmith.tasks import Trial
from rewardsmith.tasks._training_batch import genome_of
from rewardsmith.tasks.worlds import play
from tests import skyline_world
from tests.kernels.cuda import maze

EPISODE_STREAM = 1 << 30
LEVELS = [rs.Level(row, (row, "#" * len(row))) for row in ("S.C..^..C.G", "S.C...G")]


def best_of(world, genomes, seeds, fields, sign=1):
    """Return the best genome's mean of each field, played in CPython. The first is the score."""
    rows = []
    for genome in genomes:
        episodes = [play(world, genome, seed) for seed in seeds]
        means = [statistics.fmean(getattr(each[-1], x) for each in episodes) for x in fields]
        rows.append((-sign * means[0], sum(map(len, episodes)), means))
    return min(rows, key=lambda row: row[:2])[2]


def best_runner(level, genomes):
    world = rs.World(
        *skyline_world.world.functions.values(),
        state=skyline_world.fields,
        max_steps=level.tick_cap,
        data=skyline_world.make_table(level),
        seeded=False,
    )
    return best_of(world, genomes, [0], ["max_px", *HAND_TUNED])


def test_skyline_run():
    neat, seeds = dataclasses.replace(SKYLINE_NEAT, population=5), [1, 2]
    batch = core.TrainingBatch(make_world(LEVELS, "expert"), neat.to_native(), seeds, [0, 1])
    seen = []
    for _ in range(2):  # the second has elites, which are not played again
        progress = batch.advance(np.array([[-900.0, -900, 0, 9], [0.0, 0, 0, 0]]), 1)
        for index, (row,) in enumerate(progress.tolist()):
            genomes = [genome_of(neat, genes) for genes in batch.genes(index)]
            assert [row[0], *row[6:]] == best_runner(LEVELS[index], genomes)
            seen.append(row[6:])
    assert np.any(seen, axis=0).all()


def test_skyline_run_bred_by_neat_python(monkeypatch):
    pytest.importorskip("neat")
    rows, follow = [], Trial.follow
    monkeypatch.setattr(Trial, "follow", lambda trial, new: (rows.extend(new), follow(trial, new)))
    task = rs.skyline_neat_python(LEVELS[0], generations=1, population=6)
    trial = task.trial(task.baseline, 1)
    (genomes,), (row,) = task.last_generations([trial]), rows
    assert [row[0], *row[6:]] == best_runner(LEVELS[0], genomes)
    assert row[5] == trial.ticks
    assert any(row[6:])


@pytest.mark.heavy
@pytest.mark.parametrize("direction", ["max", "min"])
def test_a_users_world_averages_them_over_its_episodes(direction):
    task, seeds = maze.make_task(population=12), [4, 5]
    task.direction = direction
    learners = task.begin(seeds, 0)
    trials = [task.trial(task.for_schedule({"climbed": -1})[1], seed) for seed in seeds]
    for generation in range(3):
        for index, (row,) in enumerate(learners.step(trials, 1).tolist()):
            genomes = [genome_of(task.neat, genes) for genes in learners.batch.genes(index)]
            starts = [core.hash_keys(seeds[index], EPISODE_STREAM, generation, x) for x in (0, 1)]
            expected = best_of(task.world, genomes, starts, ["climbed", *task.rewards], task.sign)
            assert [row[0], *row[6:]] == pytest.approx(expected, rel=1e-6)
