"""Searches in the threads of one program give what they give alone, and leave it as it was."""

import os
import random
import runpy
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.runs import Run
from rewardsmith.search import Observer
from tests.neat.scripts import config_file

EXAMPLES = Path(__file__).parents[1] / "examples"
BUDGET = 24
PATIENCE = 120  # seconds; only a test that has failed waits so long


def own_learner(trial):
    """Keep the agent in `trial.dir`, so that a folder shared with another training would show."""
    noise, file = random.Random(trial.seed), trial.dir / "skill"
    for _ in range(trial.generations):
        skill = float(file.read_text()) if file.exists() else 0
        file.write_text(str(skill := skill + noise.gauss(trial.rewards["speed"], 1)))
        trial.report(score=skill)


def noisy_bias(genomes, config, rewards):
    for _, genome in genomes:
        genome.score = genome.nodes[0].bias + random.random()
        genome.fitness = rewards["gain"] * genome.score


# For each, a task from a folder that it may write in, and the workers of each search.
TASKS = {
    "skyline": (lambda _: rs.skyline(["generated:1:40"], horizon=4, period=2, population=20), 2),
    "grid": (lambda _: rs.shaping_grid(generations=4, period=1), 2),
    "own": (lambda _: rs.Task(own_learner, rewards={"speed": 1}, generations=3, period=1), 1),
    "own in processes": (lambda _: rs.Task(in_a_worker(), rewards={"a": 1}, generations=2), 2),
    "Numba": (lambda _: runpy.run_path(str(EXAMPLES / "numba_cartpole.py"))["task"], 2),
    "neat-python": (
        lambda folder: rs.neat_python_task(
            noisy_bias, config_file(folder, pop_size=6), rewards={"gain": 1}, generations=3
        ),
        1,
    ),
}


def in_a_worker():
    def train(trial):  # a local function travels whole, so a worker need not import this file
        for _ in range(trial.generations):
            trial.report(score=trial.seed % 7 + min(trial.rewards["a"], 2))

    return train


class InStep(Observer):
    """Holds each of two searches after its first training, until the other has had one too."""

    def __init__(self):
        self._both = threading.Barrier(2, timeout=PATIENCE)
        self._met = set()

    def trained(self, finished, recalled):
        if threading.get_ident() not in self._met:
            self._met.add(threading.get_ident())
            self._both.wait()


@pytest.fixture
def at_once():
    """Run functions in a thread each, which take turns far more often than usual."""

    def run(*functions):
        with ThreadPoolExecutor(len(functions)) as pool:
            return [each.result() for each in list(map(pool.submit, functions))]

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    yield run
    sys.setswitchinterval(usual)


def state_of_the_program():
    return {
        "handlers": [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)],
        "folder": Path.cwd(),
        "environment": dict(os.environ),
        "streams": (sys.stdout, sys.stderr),
        "random": random.getstate(),
        "NumPy": (np.random.get_state()[1].tolist(), np.geterr()),  # noqa: NPY002
        "Matplotlib": repr(matplotlib.rcParams),
        "threads": set(threading.enumerate()),
    }


def contents(folder):
    """Return all that is in a run's folder, less its timings."""
    with Run(folder) as run:
        records = run.stats, run.conclusions, list(run.trainings()), list(run.candidates())
    files = [x for x in folder.rglob("*") if x.is_file() and x.suffix != ".sqlite"]
    return records, {x.relative_to(folder): x.read_bytes() for x in files}


@pytest.mark.parametrize(
    ("name", "method"),
    [
        *((name, "neat") for name in TASKS if name != "Numba"),
        ("grid", "constants"),
        ("skyline", "pbt"),
        pytest.param("Numba", "neat", marks=pytest.mark.heavy),
    ],
)
@pytest.mark.heavy
def test_two_searches_of_one_task_give_what_each_gives_alone(tmp_path, at_once, name, method):
    make, workers = TASKS[name]
    task, in_step = make(tmp_path), InStep()

    def search(seed, how, *observers):
        folder = tmp_path / f"{how}-{seed}"
        options = {"search": method, "budget": BUDGET, "workers": workers}
        rs.evolve(task, seed=seed, out=folder, observers=observers, **options)
        return contents(folder)

    before = state_of_the_program()
    together = at_once(lambda: search(1, "both", in_step), lambda: search(2, "both", in_step))
    assert state_of_the_program() == before
    assert together == [search(1, "alone"), search(2, "alone")]
    assert together[0] != together[1]


def test_a_search_that_fails_does_not_stop_the_other(tmp_path, at_once):
    task, in_step = TASKS["skyline"][0](tmp_path), InStep()

    class Interrupter(Observer):
        def searched(self, stats, seconds):
            raise KeyboardInterrupt

    def interrupted():
        with pytest.raises(KeyboardInterrupt):
            rs.evolve(task, budget=BUDGET, workers=2, observers=[in_step, Interrupter()])

    _, result = at_once(
        interrupted, lambda: rs.evolve(task, budget=BUDGET, workers=2, observers=[in_step])
    )
    assert result.stats == rs.evolve(task, budget=BUDGET).stats


def test_a_folder_that_another_thread_holds_is_refused(tmp_path, at_once):
    task, refusals = TASKS["grid"][0](tmp_path), []

    class Intruder(Observer):
        def planned(self, plans):
            for intrude in (lambda: rs.evolve(task, out=tmp_path), lambda: rs.resume(tmp_path)):
                with pytest.raises(ValueError, match="is working on the run") as refusal:
                    at_once(intrude)
                refusals.append(refusal)

    rs.evolve(task, budget=BUDGET, out=tmp_path, observers=[Intruder()])
    assert len(refusals) == 2
    assert rs.verify(tmp_path) is None


def test_reports_written_at_once_are_those_written_alone(tmp_path, at_once):
    task = TASKS["own"][0](tmp_path)
    runs = [rs.evolve(task, seed=x, budget=BUDGET, out=tmp_path / str(x)).path for x in (1, 2)]
    writers = [lambda run=run: rs.Report(run).write().read_bytes() for run in runs]
    alone = [write() for write in writers]
    before = state_of_the_program()
    assert at_once(*writers) == alone
    assert state_of_the_program() == before


def test_two_threads_that_save_one_file_leave_one_whole_version(tmp_path, at_once):
    tables, path = [rs.Table({0: {"a" * size: 1}}) for size in (1, 5000)], tmp_path / "table.json"

    def save_often(table):
        for _ in range(20):
            table.save(path)
            assert rs.Table.load(path) in tables

    at_once(lambda: save_often(tables[0]), lambda: save_often(tables[1]))
    assert list(tmp_path.iterdir()) == [path]


def test_the_first_use_of_the_package_may_come_from_several_threads():
    script = """if True:
        import sys
        from concurrent.futures import ThreadPoolExecutor
        import rewardsmith as rs

        sys.setswitchinterval(1e-5)
        with ThreadPoolExecutor(len(rs.__all__)) as pool:
            print(all(pool.map(lambda name: getattr(rs, name), rs.__all__)))
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "True\n", done.stderr
