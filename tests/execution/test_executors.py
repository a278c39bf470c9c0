"""Trainings on any `concurrent.futures.Executor`: the same bytes, and errors that name a cause."""

import multiprocessing
import os
import pickle
import platform
import threading
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs import find_task
from rewardsmith.execution import ExecutionOptions, Job, Round, Runner
from rewardsmith.execution._executor import batch_count
from rewardsmith.execution._job import split
from rewardsmith.schedules import Constants
from rewardsmith.search import Observer
from tests.elsewhere import OWN_TASK, other_release, records
from tests.synthetic import planted_gain, synthetic, with_noise
from tests.test_determinism import SMOKE, digest
from tests.trainings import run_jobs, train_on_seeds

REWARDS = {"a": 1.0}
BASELINE = Constants(REWARDS)


def fresh_pool(count=1):
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


@pytest.fixture(scope="module")
def pool():
    with fresh_pool() as executor:
        executor.submit(int).result()  # now, so that it knows no later change of sys.path
        yield executor


def jobs(seeds):
    return [Job("test", 0, BASELINE, seed, number=seed) for seed in seeds]


def runner(task, executor, workers=None):
    return Runner(task, ExecutionOptions(workers, executor=executor))


def one_step(train=lambda trial: trial.report(trial.seed), **options):
    return rs.Task(train, rewards=REWARDS, generations=1, **options)


class Counting(Executor):
    """Runs each call at once, and keeps how many trainings it made."""

    def __init__(self):
        self.sizes = []

    def submit(self, fn, /, *args):
        future = Future()
        future.set_result(fn(*args))
        self.sizes.append(len(future.result().attempts))
        return future


def test_processes_and_threads_give_the_recorded_bytes(pool):
    with ThreadPoolExecutor(3) as threads:
        for executor in (pool, threads):
            assert digest(rs.evolve(rs.skyline(), preset="smoke", executor=executor)) == SMOKE


@pytest.mark.parametrize(
    "task", [synthetic(with_noise(planted_gain)), rs.shaping_grid()], ids=["own", "tabular"]
)
@pytest.mark.heavy
def test_a_run_and_its_extension_store_what_a_local_one_does(task, pool, tmp_path):
    for name, executor in {"here": None, "there": pool}.items():
        rs.evolve(task, budget=60, executor=executor, out=tmp_path / name)
        rs.resume(tmp_path / name, task=task, budget=100, executor=executor)
    assert records(tmp_path / "here") == records(tmp_path / "there")
    assert rs.verify(tmp_path / "here", task=task, executor=pool) is None


@pytest.mark.parametrize("name", ["travels.py", "time.py", "my.task.py"])
def test_a_worker_needs_no_copy_of_the_file_of_a_task_whatever_its_name(name, pool, tmp_path):
    file = tmp_path / name
    file.write_text(OWN_TASK)
    task = find_task(f"{file}:task")
    file.unlink()
    assert [x.objective for x in train_on_seeds(task, {}, [1, 2], executor=pool)] == [11, 12]
    with pytest.raises(rs.LearnerError, match=r"KeyError.*seed 13") as caught:
        train_on_seeds(task, {}, [13], executor=pool)
    assert 'raise KeyError("unlucky")' in caught.value.trace


def test_a_worker_that_outlives_a_run_follows_an_edit_and_finds_the_modules_nearby(pool, tmp_path):
    (tmp_path / "beside_it.py").write_text("MORE = 100")
    edited = OWN_TASK.replace("BONUS = 10", "from beside_it import MORE as BONUS")
    for text, expected in ((OWN_TASK, 11), (edited, 101)):
        (tmp_path / "edited.py").write_text(text)
        task = find_task(f"{tmp_path / 'edited.py'}:task")
        assert train_on_seeds(task, {}, [1], executor=pool)[0].objective == expected


def test_a_trial_s_folder_is_in_the_run_wherever_the_worker_stands(pool, tmp_path, monkeypatch):
    def train(trial):
        (trial.dir / "pid").write_text(str(os.getpid()))
        trial.report(0)

    monkeypatch.chdir(tmp_path)
    train_on_seeds(one_step(train), {}, [0], Path("trials"), executor=pool)
    assert int((tmp_path / "trials/test-000000/pid").read_text()) != os.getpid()


def test_a_time_out_fails_one_training_and_spares_the_worker(pool):
    def train(trial):
        time.sleep(60 * (trial.seed == 0))
        trial.report(os.getppid())

    next_one, hung = train_on_seeds(
        one_step(train, timeout=0.5), {}, [1, 0], executor=pool, workers=1
    )
    assert hung.timed_out
    assert next_one.objective == pool.submit(os.getpid).result()


def test_an_error_keeps_the_trainings_before_it_in_its_batch():
    task = one_step(lambda trial: (trial.seed == 45 and rs.Reward("x")) or trial.report(1))
    finished = []
    with runner(task, Counting(), 1) as ours:
        run_jobs(ours, jobs(range(40)))
        with pytest.raises(ValueError, match=r"finite number.*seed 45"):
            finished.extend(job.seed for x in ours.run(Round(jobs(range(40, 50)))) for job, _ in x)
    assert finished == [40, 41, 42, 43, 44]


def test_a_job_that_an_executor_loses_is_tried_alone_and_then_fails_alone():
    class Losing(Counting):
        def submit(self, fn, /, batch):
            if 45 not in (job.seed for job in pickle.loads(batch)):
                return super().submit(fn, batch)
            (future := Future()).set_exception(ConnectionError("its worker crashed"))
            return future

    with runner(one_step(), Losing(), 1) as ours:
        run_jobs(ours, jobs(range(40)))
        done = run_jobs(ours, jobs(range(40, 50)))
    assert [each.objective for each in done] == [*range(40, 45), None, *range(46, 50)]
    assert "its worker crashed" in done[5].error


def test_a_broken_executor_names_the_training_and_leaves_a_run_to_resume(tmp_path):
    here = os.getpid()
    task = one_step(lambda trial: trial.report(1) if os.getpid() == here else os._exit(9))
    with fresh_pool() as pool, pytest.raises(rs.LearnerError, match=r"BrokenProcess.*pilot-0000"):
        rs.evolve(task, budget=20, executor=pool, out=tmp_path)
    assert rs.resume(tmp_path, task=task).trainings >= 10


def test_a_worker_with_another_release_is_refused_by_name(tmp_path, monkeypatch):
    with fresh_pool() as pool:
        with monkeypatch.context() as patch:
            patch.syspath_prepend(other_release(tmp_path))
            pid = pool.submit(os.getpid).result()
        name = rf"{platform.node()} \(process {pid}\) has rewardsmith version 99\.0, but this run"
        with pytest.raises(ValueError, match=name):
            rs.evolve(rs.skyline(), preset="smoke", executor=pool)


def test_a_worker_with_other_rules_is_refused_though_its_release_is_the_same(pool, monkeypatch):
    task = rs.skyline()
    monkeypatch.setitem(task.versions, "game", 99)
    with pytest.raises(ValueError, match=r"has game version \d, but this run has 99"):
        rs.evolve(task, preset="smoke", executor=pool)


def test_short_trials_share_a_batch_and_long_ones_do_not():
    def sizes(seconds, count):
        executor = Counting()
        task = one_step(lambda trial: trial.report(time.sleep(seconds) or 0))
        with runner(task, executor, 1) as ours:
            run_jobs(ours, jobs(range(count // 10 + 1)))
            executor.sizes.clear()
            run_jobs(ours, jobs(range(count)))
        return executor.sizes

    assert len(sizes(0, 200)) < 20
    assert sizes(0.11, 3) == [1, 1, 1]


@given(st.integers(1, 5000), st.integers(1, 2000), st.integers(1, 50), st.floats(1e-6, 1e3))
def test_batches_hold_each_order_once_and_feed_every_worker_that_is_worth_it(
    n_orders, n_workers, cohort_size, seconds
):
    batches = list(split(range(n_orders), batch_count(n_orders, n_workers, cohort_size, seconds)))
    assert [order for batch in batches for order in batch] == list(range(n_orders))
    assert all(batches)
    if len(batches) >= n_workers:
        assert all(len(each) <= cohort_size or len(each) * seconds < 0.11 for each in batches)
    if seconds > 5:
        assert len(batches) >= min(n_orders, n_workers)
    elif n_orders * seconds < 0.001:
        assert len(batches) == 1


def test_workers_bounds_the_trainings_at_once():
    meeting, room = threading.Barrier(2), threading.Semaphore(2)

    class Crowd:
        def __call__(self, trial):
            assert room.acquire(blocking=False)
            meeting.wait(30)
            time.sleep(0.11)
            room.release()
            trial.report(0)

        def __reduce__(self):
            return int, ()

    with ThreadPoolExecutor(6) as threads, runner(one_step(Crowd()), threads, 2) as ours:
        assert [each.objective for each in run_jobs(ours, jobs(range(6)))] == [0] * 6


def test_idle_workers_begin_the_promised_jobs_and_nobody_hears_of_it_early(tmp_path):
    def train(trial):
        (tmp_path / trial.name).touch(exist_ok=False)
        deadline = time.monotonic() + 30
        while not (tmp_path / "test-000002").exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        trial.report(trial.seed)

    with ThreadPoolExecutor(3) as threads, runner(one_step(train), threads, 3) as ours:
        first = [job.seed for x in ours.run(Round(jobs([0]), jobs([1, 2]))) for job, _ in x]
        assert first == [0]
        assert [each.objective for each in run_jobs(ours, jobs([1, 2, 3]))] == [1, 2, 3]


def test_the_search_starts_the_next_meta_generation_s_baseline_early_and_wastes_nothing():
    class Watch(Observer):
        def searched(self, stats, seconds):
            n_counted.append(stats.trainings + sum(n_counted[-1:]))
            n_made.append(sum(executor.sizes))

    executor, n_counted, n_made = Counting(), [], []
    task = rs.skyline(horizon=1, population=10)
    result = rs.evolve(task, budget=200, search="neat", executor=executor, observers=[Watch()])
    *earlier, last = (made - counted for made, counted in zip(n_made, n_counted, strict=True))
    assert min(earlier) > 0
    assert last == 0
    assert sum(executor.sizes) == result.trainings


def test_a_broken_promise_is_never_answered_with_the_wrong_training():
    with runner(one_step(), Counting()) as ours:
        run_jobs(ours, jobs([5]), jobs([6]))
        with pytest.raises(RuntimeError, match="promised"):
            run_jobs(ours, [jobs([6])[0]._replace(seed=7)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"executor": 4}, "must be a concurrent.futures.Executor"),
        ({"executor": Counting(), "cluster": "auto"}, "not both"),
    ],
)
def test_a_wrong_executor_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        rs.evolve(rs.skyline(), out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
