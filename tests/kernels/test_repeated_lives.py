"""Skipping the lives that would repeat changes no outcome, and skipped ticks are never counted."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs.skyline import SKILLS, SKYLINE_NEAT, Outcome, make_world
from rewardsmith.kernels import core
from rewardsmith.kernels.portable.outcome import SKIPPED, TICKS
from rewardsmith.kernels.portable.skyline_rules import LIVES
from tests import strategies
from tests.kernels.test_lanes import play_alone

RIGHT_ONLY = tuple(rs.Node(output, float(output == 1), 1.0, "clamped") for output in range(3))


def rows_of(level, genomes, skill="expert"):
    genes = [genome.to_native() for genome in genomes]
    return core.GenomeBatch(make_world([level], skill), genomes[0].shape, genes).play(0, 0)


@settings(max_examples=40)
@given(strategies.levels(), st.sampled_from(list(SKILLS)), st.booleans(), st.integers(0, 1000))
def test_outcomes_are_those_of_playing_every_tick(level, skill, recurrent, seed):
    config = dataclasses.replace(SKYLINE_NEAT, population=20, n_hidden=1, recurrent=recurrent)
    genomes = list(rs.Neat(config, seed=seed).ask())
    played = [Outcome.from_native(row) for row in rows_of(level, genomes, skill)]
    assert played == [play_alone(genome, skill, level) for genome in genomes]


@pytest.mark.parametrize("name", ["district01", "district03"])
@pytest.mark.parametrize("skill", SKILLS)
def test_an_evolved_populations_outcomes_are_too(name, skill):
    task, level = rs.skyline(name, skill, generations=15, population=60), rs.Level.built_in(name)
    (genomes,) = task.last_generations([task.trial(task.baseline, 3)])
    rows = rows_of(level, genomes, skill)
    assert rows[:, SKIPPED].any()
    assert list(map(Outcome.from_native, rows)) == [
        play_alone(each, skill, level) for each in genomes
    ]


@pytest.mark.parametrize(
    ("top", "recurrent", "n_skipped"),
    [
        ("S...........G", False, 2),
        ("S...C.......G", False, 1),  # the first life began further back
        ("S...........G", True, 0),
        ("S.........E.G", False, 0),  # in sight from the pit's edge
    ],
)
def test_which_lives_are_skipped(top, recurrent, n_skipped):
    level = rs.Level("pit", ("." * 13, top, "######...####"))
    links = (rs.Connection(-1, 1, 0.0),)  # a recurrent node that reads nothing stays at 0
    genome = rs.Genome(16, 3, RIGHT_ONLY, links, recurrent)
    game, died_at = rs.Game(level), []
    while len(died_at) < LIVES:
        game.tick(game.RIGHT)
        if game.outcome.deaths > len(died_at):
            died_at.append(game.outcome.ticks)
    (row,) = rows_of(level, [genome])
    assert (row[TICKS], row[SKIPPED]) == (died_at[-1], died_at[-1] - died_at[-1 - n_skipped])


def test_a_training_counts_only_the_ticks_that_it_simulated():
    task = rs.skyline(generations=1)
    trial = task.trial(task.baseline, 3)
    rows = rows_of(task.level_for(3), *task.last_generations([trial]))
    assert 0 < trial.ticks == np.sum(rows[:, TICKS] - rows[:, SKIPPED]) < rows[:, TICKS].sum()
