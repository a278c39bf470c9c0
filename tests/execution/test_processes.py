"""Python learners in worker processes: the same bytes, and nothing left behind."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
import time

import pytest

import rewardsmith as rs
from tests.commands import has_ended, wait_until
from tests.synthetic import planted_gain, synthetic, with_noise
from tests.trainings import train_on_seeds

REWARDS = {"a": 1.0}
SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]

posix_only = pytest.mark.skipif(os.name != "posix", reason="it forks or sends signals")


def trainings(train, seeds, workers=None, folder=None, **options):
    task = rs.Task(train, rewards=REWARDS, generations=1, **options)
    return train_on_seeds(task, {}, seeds, folder, workers=workers)


def report_pid(trial):
    trial.report(os.getpid(), metrics={"place": int(os.environ.get("REWARDSMITH_WORKER", -1))})


def test_workers_give_the_bytes_of_one(tmp_path):
    task = synthetic(with_noise(planted_gain))
    stored = []
    for workers in (1, 2):
        rs.evolve(task, budget=60, workers=workers, out=tmp_path / str(workers))
        with rs.Run(tmp_path / str(workers)) as run:
            stored.append([list(run.bodies(x)) for x in ("trainings", "stats", "conclusions")])
    assert stored[0] == stored[1]


def test_a_python_learner_stays_in_the_calling_process_by_default():
    assert {each.objective for each in trainings(report_pid, range(3))} == {os.getpid()}


def test_workers_are_kept_and_know_their_places():
    done = trainings(report_pid, range(6), workers=2)
    assert len({each.objective for each in done} - {os.getpid()}) == 2
    assert {each.metrics[0][1]["place"] for each in done} == {0, 1}


def test_isolate_gives_each_training_a_fresh_process():
    pids = {int(each.objective) for each in trainings(report_pid, range(2), isolate=True)}
    assert len(pids - {os.getpid()}) == 2
    assert all(map(has_ended, pids))


def test_learners_from_scripts_and_notebooks_may_start_their_own_processes(tmp_path):
    script = """
        import multiprocessing
        import rewardsmith as rs

        def double(x):
            return 2 * x

        def train(trial):
            with multiprocessing.get_context(METHOD).Pool(1) as pool:
                trial.report(pool.apply(double, [trial.rewards["a"]]))

        if __name__ == "__main__":
            task = rs.Task(train, rewards={"a": 1}, generations=1, timeout=60)
            print(rs.compare(task, {"a": 4}, seeds=2).margin)
    """
    script = textwrap.dedent(script)
    (tmp_path / "script.py").write_text(script.replace("METHOD", "'spawn'"))
    like_a_notebook = ["-c", script.replace("METHOD", "'fork'")]
    for arguments in [[tmp_path / "script.py"]] + [like_a_notebook] * (os.name == "posix"):
        assert subprocess.check_output([sys.executable, *arguments], text=True) == "6.0\n"


@posix_only
def test_a_time_out_unwinds_the_learner_and_ends_its_children(tmp_path):
    def train(trial):
        if trial.seed == 0:
            child = subprocess.Popen(SLEEPER)
            try:
                time.sleep(60)
            finally:
                (tmp_path / "unwound").write_text(str(child.pid))
        trial.report(1.0)

    _, hung, next_one = trainings(train, [2, 0, 1], timeout=0.5)
    assert (hung.objective, hung.timed_out, hung.scores) == (None, True, [None])
    assert next_one.objective == 1
    wait_until(lambda: has_ended((tmp_path / "unwound").read_text()))


def test_a_learner_that_will_not_stop_is_killed(monkeypatch):
    def train(trial):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        time.sleep(600)

    monkeypatch.setattr("rewardsmith.execution._processes.GRACE_SECONDS", 0.1)
    with pytest.raises(rs.LearnerError, match=r"timeout of 0\.2 seconds"):
        trainings(train, [0], timeout=0.2)


@posix_only
def test_a_lost_worker_is_retried_in_an_empty_folder_though_its_child_lives_on(tmp_path):
    def train(trial):
        found = len(list(trial.dir.iterdir()))
        (trial.dir / "checkpoint").touch()
        if not (tmp_path / "child").exists():
            if (child := os.fork()) == 0:  # it holds the worker's pipe open
                time.sleep(600)
            (tmp_path / "child").write_text(str(child))
            os.kill(os.getpid(), signal.SIGKILL)
        trial.report(found)

    assert trainings(train, [0], workers=2, folder=tmp_path)[0].objective == 0
    assert (tmp_path / "test-000000.attempt1" / "checkpoint").exists()
    wait_until(lambda: has_ended((tmp_path / "child").read_text()))


def test_a_worker_is_retried_only_once(tmp_path):
    def train(trial):
        (tmp_path / str(os.getpid())).touch()
        os._exit(9)

    with pytest.raises(rs.LearnerError, match=r"lost with exit status 9.*candidate 0.*seed 5"):
        trainings(train, [5], workers=2)
    assert len(list(tmp_path.iterdir())) == 2


def test_an_exception_that_cannot_be_pickled_still_arrives_with_its_traceback():
    def train(trial):
        raise KeyError(threading.Lock())

    with pytest.raises(rs.LearnerError, match=r"KeyError.*seed 5, generation 0") as caught:
        trainings(train, [5], workers=2)
    assert "raise KeyError(threading.Lock())" in caught.value.__notes__[0]


def test_a_task_that_cannot_travel_says_what_to_do():
    lock = threading.Lock()
    with pytest.raises(ValueError, match=r"cannot be sent to another process.*lock"):
        trainings(lambda trial: lock, [0], workers=2)


def test_a_file_that_trains_on_import_does_not_breed_workers(command, tmp_path):
    (tmp_path / "eager.py").write_text(
        "import rewardsmith as rs\n"
        "def train(trial): trial.report(1)\n"
        "task = rs.Task(train, rewards={'a': 1}, generations=1, isolate=True)\n"
        "rs.compare(task, {}, seeds=2)\n"
    )
    assert "__main__" in command("evolve", "--task", "eager.py:task", status=2).stderr


HANGS_ONCE = """
import os, pathlib, threading, time
import rewardsmith as rs

class Learner:
    def __init__(self, seed): pass
    def set_rewards(self, rewards): self.a = rewards["a"]
    def close(self): pathlib.Path("closed").touch()
    def step(self):
        if not os.path.exists("pids"):
            if (child := os.fork()) == 0:
                time.sleep(60)
                os._exit(0)
            pathlib.Path("draft").write_text(f"{os.getpid()} {child}")
            os.rename("draft", "pids")
            time.sleep(60)
        return rs.Progress(min(self.a, 2))

here = rs.Task(Learner, rewards={"a": 1}, generations=2)
here.lock = threading.Lock()  # which keeps it from a worker
apart = rs.Task(Learner, rewards={"a": 1}, generations=2, timeout=600)
"""


def hanging_run(folder, name):
    """Start a run, and return it once its learner hangs, with the learner's pid and its child's."""
    (folder / "hangs.py").write_text(HANGS_ONCE)
    arguments = "evolve", "--task", f"hangs.py:{name}", "--budget", "20", "--out", "run"
    with (folder / "log").open("w") as log:
        run = subprocess.Popen(
            [sys.executable, "-m", "rewardsmith", *arguments],
            cwd=folder,
            stderr=log,
            stdout=log,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    wait_until((folder / "pids").exists)
    return run, [int(pid) for pid in (folder / "pids").read_text().split()]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (9, -9)])
@posix_only
def test_a_stopped_run_closes_its_learner_and_leaves_no_process(tmp_path, stop, status):
    run, pids = hanging_run(tmp_path, "apart")
    run.send_signal(stop)
    assert run.wait(20) == status
    wait_until(lambda: all(map(has_ended, pids)))
    assert (tmp_path / "closed").exists()
    assert "Traceback" not in (tmp_path / "log").read_text()


@posix_only
def test_a_forked_child_of_a_killed_run_does_not_hold_its_lock(command, tmp_path):
    run, (_, child) = hanging_run(tmp_path, "here")
    try:
        run.kill()
        run.wait()
        assert not has_ended(child)
        command("resume", "run")
        assert (tmp_path / "run" / "controller.json").exists()
    finally:
        os.kill(child, signal.SIGKILL)


ANNOTATED = """
import dataclasses, typing, rewardsmith as rs
if typing.TYPE_CHECKING:
    from rewardsmith import Trial

@dataclasses.dataclass
class Agent:
    trial: Trial
    def learn(self, other: Agent | Trial) -> None:
        self.trial.report(self.trial.rewards["a"] + self.trial.seed % 7)

def train(trial: Trial) -> None:
    Agent(trial).learn(trial)

task = rs.Task(train, rewards={"a": 1.0}, generations=1, check_score=False)
print(rs.compare(task, {"a": 3.0}, seeds=2, workers=2).margin)
"""


def test_a_script_may_annotate_with_names_that_only_a_type_checker_knows():
    done = subprocess.run([sys.executable, "-c", ANNOTATED], capture_output=True, text=True)
    assert done.stdout.split() == ["2.0"], done.stderr
