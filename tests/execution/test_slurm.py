"""Each training as a job of a real Slurm."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import rewardsmith as rs
from rewardsmith.runs import StudyFile
from tests.commands import LEARNS, calls, command_task, has_ended, start, wait_until, write_study
from tests.elsewhere import records
from tests.slurm_cluster import slurm, slurm_cluster
from tests.trainings import train_on_seeds

heavy = pytest.mark.heavy

# It takes a request to end for the end of its training, as many trainers do.
WAITS = """
signal.signal(signal.SIGTERM, lambda *_: sys.exit(print("score 99")))
while os.path.exists("hold") and not os.path.exists("free-" + name):
    time.sleep(0.05)
"""


@pytest.fixture(scope="module")
def cluster():
    with slurm_cluster():
        yield


def queued():
    return slurm("squeue", "--noheader", "-o", "%i").split()


@heavy
@pytest.mark.usefixtures("cluster")
def test_a_run_outlives_a_killed_driver_and_ctrl_c_cancels_its_jobs(tmp_path, command):
    asks = (
        'partition = "spare"\ntime = "0:09:00"\ngpus = 2\nmemory = "200M"\noptions.comment = "a b"'
    )
    study = write_study(tmp_path, WAITS, LEARNS, above=f"[slurm]\n{asks}")
    (tmp_path / "hold").touch()
    with start(tmp_path, "evolve", study, "--cluster", "slurm", "--out", "run") as driver:
        wait_until(lambda: len(calls(tmp_path)) == 1 and len(queued()) > 1)
        shown = slurm("scontrol", "show", "job", queued()[0])
        driver.send_signal(signal.SIGINT)
        assert "resume run --cluster slurm" in driver.stderr.read()
    for asked in ("Partition=spare", "TimeLimit=00:09:00", "gpu:2", "Node=200M", "Comment=a b"):
        assert asked in shown
    wait_until(lambda: not queued() and all(has_ended(pid) for _, pid in calls(tmp_path)))

    (tmp_path / "calls").unlink()
    file = tmp_path / "run/study.toml"
    file.write_text(file.read_text().replace("gpus = 2\n", ""))
    with start(tmp_path, "resume", "run", "--cluster", "slurm") as driver:
        wait_until(lambda: len(calls(tmp_path)) > 1)
        driver.kill()
    name, pid = min(calls(tmp_path))
    (tmp_path / f"free-{name}").touch()
    wait_until(lambda: has_ended(pid) and any(file.parent.glob("trials/slurm/*.json")))
    with start(tmp_path, "resume", "run") as driver:
        wait_until(lambda: records(tmp_path / "run")["trainings"])
        (tmp_path / "hold").unlink()
        _, said = driver.communicate()
    assert driver.returncode == 0, said
    names = [name for name, _ in calls(tmp_path)]
    assert len(names) == len(set(names)) == len(list(file.parent.glob("trials/slurm/*.json")))
    command("evolve", study, "--out", "here")
    assert records(tmp_path / "run") == records(tmp_path / "here")


@heavy
@pytest.mark.usefixtures("cluster")
@pytest.mark.parametrize("partition", ["main", "spare"])
def test_a_preempted_job_runs_again_without_using_up_its_second_try(tmp_path, partition):
    crashes = "if len(open('calls').readlines()) == 2: sys.exit(1)\nprint('score 1')"
    task = command_task(tmp_path, WAITS, crashes)
    (tmp_path / "hold").touch()
    with ThreadPoolExecutor() as pool:
        asks = rs.Slurm(partition)
        results = pool.submit(train_on_seeds, task, {}, [1], tmp_path / "trials", cluster=asks)
        try:
            wait_until(lambda: calls(tmp_path))
            slurm("sbatch", "-p", "urgent", "-c", "4", "-o", "/dev/null", "--wrap", "true")
            wait_until(lambda: has_ended(calls(tmp_path)[0][1]))
        finally:
            (tmp_path / "hold").unlink()
        assert [each.objective for each in results.result()] == [1]
    assert len(calls(tmp_path)) == 3


@heavy
@pytest.mark.usefixtures("cluster")
def test_a_learner_in_python_fails_there_as_it_does_here(tmp_path, monkeypatch):
    def train(trial):
        import os

        if trial.seed == 2:
            raise KeyError("unlucky")
        if trial.seed == 3:
            os.kill(os.getpid(), signal.SIGKILL)
        trial.report(float(os.environ["SLURM_JOB_ID"] != "0"))

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_ARRAY_JOB_ID", "0")  # as if the driver were a job itself
    monkeypatch.setenv("SQUEUE_PARTITION", "urgent")
    task = rs.Task(train, rewards={"a": 1.0}, generations=1)
    fine, raised, killed = train_on_seeds(task, {}, [1, 2, 3], cluster="slurm")
    assert fine.objective == 1
    assert 'raise KeyError("unlucky")' in raised.error
    assert "ended as FAILED" in killed.error
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match=r"Slurm refused.*invalid partition"):
        train_on_seeds(task, {}, [1], cluster=rs.Slurm("absent"))


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('partitoin = "gpu"', "did you mean 'slurm.partition'"),
        ('memory = "16"', "needs a unit"),
        ('options.output = "x"', "cannot be set"),
        (f"partition = {json.dumps('a' + chr(10) + 'b')}", "no option"),
    ],
)
def test_a_wrong_request_is_refused(tmp_path, table, said):
    with pytest.raises(ValueError, match=said):
        StudyFile.load(write_study(tmp_path, above=f"[slurm]\n{table}"))


def test_a_machine_without_slurm_says_so_before_writing_anything(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ValueError, match="no sbatch here"):
        rs.evolve(command_task(tmp_path), cluster="slurm", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
