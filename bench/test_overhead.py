"""What rewardsmith itself costs for each generation of a user's learner."""

import pytest

import rewardsmith as rs
from bench.conftest import ONE_CORE

pytestmark = ONE_CORE

GENERATIONS = 100
BUDGET = 300


def idle(trial):
    for _ in range(trial.generations):
        trial.report(score=1.0)


class Idle:
    def __init__(self, seed):
        pass

    def set_rewards(self, rewards):
        pass

    def step(self):
        return rs.Progress(1.0)


@pytest.mark.parametrize("n_rewards", [1, 4, 15, 30])
@pytest.mark.parametrize("learner", [idle, Idle], ids=["function", "class"])
def test_overhead_per_generation(benchmark, rate, tmp_path_factory, learner, n_rewards):
    """A whole stored run with one worker: steering, breeding, the verdict and the database."""
    rewards = {f"term{index}": 1.0 for index in range(n_rewards)}
    task = rs.Task(learner, rewards=rewards, generations=GENERATIONS)

    def run():
        return rs.evolve(task, budget=BUDGET, out=tmp_path_factory.mktemp("run"))

    result = benchmark.pedantic(run, rounds=3, warmup_rounds=1)
    assert result.verdict.mean == 1
    each = benchmark.stats["min"] / (result.trainings * GENERATIONS)
    work = (
        f"a {'function' if learner is idle else 'class'}, {n_rewards} reward{'s' * (n_rewards > 1)}"
    )
    rate(1e6 * each, "µs a generation", work=work, target=20)
