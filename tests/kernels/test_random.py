from itertools import islice

import numpy as np
from scipy import stats

import rewardsmith as rs
from rewardsmith.kernels import core
from rewardsmith.tasks import Stream, seeds_from


def test_the_generator_gives_the_published_splitmix64_vector():
    assert core.random_bits(1234567, 3) == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_normal_deviates_are_normal_into_the_tails():
    draws = np.array(core.random_normals(1, 400_000))
    assert stats.kstest(draws, "norm").pvalue > 0.01
    for edge in (2.5, 3.7):
        beyond = int((abs(draws) > edge).sum())
        assert stats.binomtest(beyond, len(draws), 2 * stats.norm.sf(edge)).pvalue > 0.01


def test_seed_streams_are_disjoint_and_never_repeat():
    seeds = [seed for stream in Stream for seed in islice(seeds_from(stream, 7), 50_000)]
    assert len(set(seeds)) == len(seeds)
    assert 0 <= min(seeds) <= max(seeds) < 2**31


def test_every_key_and_its_place_change_a_seed():
    seeds = [rs.hash_seed(a, b, c) for a in range(8) for b in range(8) for c in range(8)]
    assert len(set(seeds)) == len(seeds)
