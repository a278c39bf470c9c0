"""What rewardsmith costs a user who can afford few trainings, at the usual size and ten times."""

import shutil
import time

import numpy as np
import pytest

import rewardsmith as rs
from bench import bowl
from bench.conftest import ONE_CORE, best_seconds, core_seconds
from rewardsmith.search import Experiment, Observer

pytestmark = ONE_CORE


@pytest.fixture(scope="module", autouse=True)
def imports():
    rs.evolve(bowl.task(3), budget=20)


@pytest.mark.parametrize(
    ("n_rewards", "n_guards", "budget"), [(15, 0, 30), (40, 3, 300), (200, 3, 300)]
)
def test_the_longest_wait_for_a_round(
    benchmark, rate, monkeypatch, tmp_path, n_rewards, n_guards, budget
):
    """The surrogate's fit and its choice. The second run starts warm from the first."""
    task, ask, waits = bowl.task(n_rewards, n_guards), Experiment.ask, []

    def timed(experiment):
        start = time.process_time()
        round = ask(experiment)
        waits.append(time.process_time() - start)
        return round

    monkeypatch.setattr(Experiment, "ask", timed)
    result = benchmark.pedantic(rs.evolve, (task,), {"budget": budget, "out": tmp_path / "run"})
    assert result.verdict.mean > result.verdict.baseline_mean
    work = f"the longest wait for a round: {n_rewards} rewards, {n_guards} guards"
    rate(max(waits), "s", work=f"{work}, {budget} trainings", target=1, steady=False)
    waits.clear()
    rs.evolve(task, budget=30, warm_start=tmp_path / "run")
    rate(max(waits), "s", work=f"{work}, a warm start", target=1, steady=False)


@pytest.mark.parametrize("budget", [30, 300])
def test_a_study(benchmark, rate, tmp_path, budget):
    study, count = rs.Study(tmp_path, bowl.rewards(15), budget=budget), budget * 3 // 4
    benchmark.pedantic(bowl.work_on, (study, count))
    work = f"`Study.ask` and `tell`, a budget of {budget}"
    rate(1000 * benchmark.stats["min"] / count, "ms a training", work=work, target=50)


@pytest.mark.parametrize("budget", [24, 240])
def test_compare_on_a_budget(benchmark, rate, budget):
    task, trained = bowl.task(15), []

    class Counting(Observer):
        def trained(self, finished, recalled):
            trained.extend(finished)

    benchmark.pedantic(
        rs.compare, (task, {"term0": 1.01}), {"budget": budget, "listeners": [Counting()]}
    )
    each = 1000 * benchmark.stats["min"] / len(trained)
    rate(each, "ms a training", work=f"`compare(budget={budget})`", target=2, steady=False)


@pytest.mark.parametrize("budget", [30, 300])
def test_resuming(benchmark, ratio, tmp_path, budget):
    """Resuming replays the search, so a run that was cut short at its end costs it once more."""
    task = bowl.task(15)

    class Interrupting(Observer):
        def trained(self, finished, recalled):
            if finished[0][0].phase == "test":
                raise KeyboardInterrupt

    def begin():
        with pytest.raises(KeyboardInterrupt):
            rs.evolve(task, budget=budget, out=tmp_path, observers=[Interrupting()])

    first = core_seconds(begin, repeats=1)
    assert benchmark.pedantic(rs.resume, (tmp_path,), {"task": task}).verdict
    labels = {"work": f"`resume` before the test, a budget of {budget}", "against": "the search"}
    ratio(benchmark.stats["min"], first, unit="s", target=1.5, steady=False, **labels)


@pytest.mark.skipif(not shutil.which("sh"), reason="the trainer is a shell's line")
@pytest.mark.parametrize("n_rows", [3000, 30_000])
def test_a_command(benchmark, rate, tmp_path, n_rows):
    """The trainer only links to a log of 40 columns, so this times the start and the reading."""
    rewards, log = bowl.rewards(15), tmp_path / "progress.csv"
    header = ",".join(["score", *bowl.rewards(39)])
    rows = np.random.default_rng(0).random((n_rows, 40))
    np.savetxt(log, rows, "%.6f", ",", header=header, comments="")
    run = ["sh", "-c", 'ln "$0" "$1"', log, "{dir}", "{seed}", "{rewards}"]
    task = rs.CommandTask(run, rewards=rewards, log=log.name, score="score", terms="{name}")

    def train():
        trial = task.trial(task.baseline, 1, folder=tmp_path / "trials")
        task.learn([trial])
        assert len(trial.terms) == trial.generations

    benchmark.pedantic(train)
    work = f"a command's training, with a log of {n_rows:,} rows, on the clock"
    rate(best_seconds(train), "s", work=work, target=1, steady=False)
