"""Choosing where a task trains."""

import pytest

from rewardsmith.envs.hungry_thirsty import hungry_thirsty


def test_a_task_without_rollouts_stays_on_the_cpu_and_says_why():
    task = hungry_thirsty()
    assert task.on("cpu") is task
    with pytest.raises(ValueError, match=r"only NEAT's rollouts.*picks its own device"):
        task.on("cuda")
    with pytest.raises(ValueError, match=r"unknown device 'gpu'.*cpu, cuda"):
        task.on("gpu")
