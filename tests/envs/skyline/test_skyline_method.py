"""The inner loop on Skyline Run: shaped fitness, remembered outcomes and the meta-fitness."""

import dataclasses

import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.envs.skyline import SKYLINE_NEAT, make_world, play
from rewardsmith.envs.skyline._task import meta_fitness
from rewardsmith.kernels import core
from rewardsmith.kernels.portable.outcome import SKIPPED
from tests.controllers import controller_for
from tests.kernels.test_repeated_lives import rows_of
from tests.trainings import train_on_seeds

LEVEL = rs.Level("short", ("S...C..^...C...#..^^....G", "#" * 25))
HAND_TUNED = [250, 1500, 0.5, 25]


def batch(config=SKYLINE_NEAT, level=LEVEL):
    return core.TrainingBatch(make_world([level], "expert"), config.to_native(), [3], [0])


def genomes(training):
    return [rs.Genome.from_native(genes, 16, 3, False) for genes in training.genes(0)]


@pytest.mark.parametrize("rewards", [HAND_TUNED, [-40, 3, 2, 900], [0, 0, -1, -70]])
def test_a_training_is_neat_told_the_shaped_fitness_of_each_outcome(rewards):
    checkpoint_bonus, clear_bonus, time_bonus, death_penalty = rewards
    config = dataclasses.replace(SKYLINE_NEAT, population=60)
    native, by_hand, before = batch(config), rs.Neat(config, seed=3), []
    for _ in range(8):
        ((progress,),) = native.advance(np.array([rewards], dtype=float), 1)
        generation = list(by_hand.ask())
        assert genomes(native) == generation
        outcomes = play(LEVEL, generation)
        max_px, checkpoints, cleared, ticks, deaths = np.array(outcomes).T
        expected = [max_px.max(), max_px.mean(), cleared.mean(), deaths.mean() / 3]
        assert progress[:5] == pytest.approx([*expected, by_hand.n_species / 20])
        # Elites are not run again, so their ticks are not counted.
        played = ticks - rows_of(LEVEL, generation)[:, SKIPPED]
        fresh = [each not in before for each in generation]
        assert played[fresh].sum() <= progress[5] <= played.sum()
        assert not before or progress[5] < played.sum()
        before = generation
        by_hand.tell(
            max_px
            + checkpoint_bonus * checkpoints
            + cleared * (clear_bonus + time_bonus * (LEVEL.tick_cap - ticks))
            - death_penalty * deaths
        )


def test_raising_a_reward_does_not_look_like_progress():
    lone = dataclasses.replace(SKYLINE_NEAT, compatibility_threshold=1e9, target_species=0)
    training = batch(lone, rs.Level("easy", ("S.G", "###")))
    training.advance(np.array([HAND_TUNED]), 5)
    ((_, _, improved),) = training.species(0)
    for bonus in (3000, 6000, 100, 9000):
        training.advance(np.array([[250, bonus, 0.5, 25]]), 1)
    assert training.species(0) == [(0, 150, improved)]


def test_the_meta_fitness_of_worked_examples():
    # The running best is 100, 300, 300, 400, with weights 0, 1, 2, 3.
    assert meta_fitness([100, 300, 200, 400], [0, 0, 0, 0]) == 2100 / 6
    assert meta_fitness([100, 300, 200, 400], [0, 0.5, 0, 0]) == 350 + 2000
    assert meta_fitness([100, 300, 200, 400], [0, 0, 0, 0.2]) == 350 + 2000 + 100


@pytest.mark.parametrize(("horizon", "generations"), [(10, 13), (30, 38), (4, 5), (1, 2)])
def test_a_training_overruns_its_horizon_by_a_quarter(horizon, generations):
    assert rs.skyline(horizon=horizon).generations == generations


def test_a_controller_of_all_zeros_is_the_baseline_byte_for_byte():
    task = rs.skyline(horizon=10)
    zeros = controller_for(task, weights=[(a, b, 0.0) for a in range(12) for b in range(4)])
    timid = controller_for(task, [0, 0, 0, 3])
    (baseline,), (zero,), (other,) = (train_on_seeds(task, x, [7]) for x in ({}, zeros, timid))
    assert zero.rewards == [(0, HAND_TUNED), (5, HAND_TUNED), (10, HAND_TUNED)]
    for name in ("objective", "scores", "successes", "ticks"):
        assert getattr(zero, name) == getattr(baseline, name)
    assert other.ticks != baseline.ticks
    assert rs.train(task, zeros) == rs.train(task)


def test_a_schedule_changes_a_training_only_from_its_own_generation():
    def scores(schedule):
        task = rs.skyline(generations=12)
        trial = task.trial(task.for_schedule(schedule)[1], 7)
        task.learn([trial])
        return trial.scores

    plain, changed = scores({}), scores(rs.Table({3: {"death_penalty": 5000}}))
    assert changed[:4] == plain[:4]  # generation 3 is bred before it is scored with the new reward
    assert changed != plain


@pytest.mark.heavy
def test_district01_keeps_its_calibration():
    """A small version of bench/studies/calibration.py."""
    verdict = rs.compare(rs.skyline(), {"death_penalty": 100}, seeds=40)
    assert verdict.outcome == "worse"
    assert verdict.baseline_clears.estimate >= 0.8
