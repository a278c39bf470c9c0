"""A Numba world's trainings can be copied, and take settings."""

import copy
import runpy
from pathlib import Path

import pytest

import rewardsmith as rs

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def task():
    return runpy.run_path(str(Path(__file__).parents[3] / "examples/numba_cartpole.py"))["task"]


def test_a_copy_on_the_same_seed_is_its_original_also_in_another_batch(task):
    trials = [task.trial(task.baseline, seed) for seed in (1, 2)]
    batches = [task.begin([trial.seed], 0) for trial in trials]
    for until in (2, 4):
        for batch, trial in zip(batches, trials, strict=True):
            batch.advance([trial], until)
        assert (batches[0].batch.genes(0) == batches[1].batch.genes(0)) == (until == 4)
        batches[1].copy(0, batches[0], 0, 1)
    assert trials[0].scores[2:] == trials[1].scores[2:]


def test_a_mutation_rate_acts_as_it_does_in_the_config(task):
    configured = copy.copy(task)
    configured.neat = task.neat.with_mutation({"node_add_prob": 0.9})
    steered = rs.train(task, {"node_add_prob": 0.9}).genome
    assert steered == rs.train(configured).genome != rs.train(task).genome
