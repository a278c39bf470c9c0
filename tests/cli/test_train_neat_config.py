"""`train --neat-config`."""

import json

import pytest

import rewardsmith as rs
from rewardsmith.envs.skyline import SKYLINE_NEAT
from tests.neat.scripts import config_file

SIZES = {"num_inputs": SKYLINE_NEAT.n_inputs, "num_outputs": SKYLINE_NEAT.n_outputs}


def test_the_file_and_its_seed_drive_the_training(command, tmp_path):
    path = config_file(tmp_path, **SIZES, pop_size=60, feed_forward=False, seed=11)
    done = command("train", "--neat-config", path, "--generations", 5, "--json")
    with pytest.warns(rs.ConfigWarning):
        task = rs.skyline(neat=rs.NeatConfig.from_file(path), generations=5)
    expected = rs.train(task, seed=11).outcome.max_px
    assert json.loads(done.stdout)["best_max_px"] == expected != rs.train(task).outcome.max_px
    assert "fitness_threshold" in done.stderr
    assert "seed" not in done.stderr.replace(str(path), "")


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("skyline", f"line 11: num_inputs = 2: the task has {SKYLINE_NEAT.n_inputs}"),
        ("hungry-thirsty", "--neat-config does not apply"),
    ],
)
def test_a_config_that_does_not_fit_the_task_exits_2(command, tmp_path, task, message):
    done = command("train", "--task", task, "--neat-config", config_file(tmp_path), status=2)
    assert message in done.stderr
