"""Commands that fail, hang, fork and are killed, and the guards of a run that has one."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

import rewardsmith as rs
from rewardsmith.tasks.command import _process
from tests.commands import (
    LEARNS,
    calls,
    command_task,
    has_ended,
    objection,
    start,
    wait_until,
    write_study,
)
from tests.docs.pages import ROOT
from tests.elsewhere import records
from tests.trainings import train_on_seeds

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these fork and send signals")

# Each leaves in another way: the group, the session, its parent, or the environment.
FORKS = """
signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGINT, signal.SIG_IGN)
ways = {"process_group": 0}, {"start_new_session": True}, {"env": {}}
pids = [os.getpid(), *(subprocess.Popen(["/bin/sleep", "60"], **each).pid for each in ways)]
detach = "/bin/sleep 60 >/dev/null & echo $!"
pids.append(int(subprocess.check_output(detach, shell=True, start_new_session=True)))
open("draft", "w").write(json.dumps(pids))
os.rename("draft", "pids")
"""


def all_ended(folder):
    return all(map(has_ended, json.loads((folder / "pids").read_text())))


@pytest.mark.heavy
def test_the_example_is_tuned_from_its_study_file(tmp_path, command):
    shutil.copytree(ROOT / "examples/command", tmp_path / "cart")
    planned = json.loads(command("evolve", "cart/study.toml", "--dry-run", "--json").stdout)
    subprocess.run(["sh", "-c", planned["command"]], check=True)
    done = json.loads(command("evolve", "cart/study.toml", "--out", "run", "--json").stdout)
    assert done["verdict"]["outcome"] == "usually better"
    assert done["constants"]["speed"] / -done["constants"]["energy"] < 2
    first = next((tmp_path / "run/trials").glob("*-000000")) / "progress.csv"
    assert first.read_bytes() == (tmp_path / "runs/dry-run/progress.csv").read_bytes()
    with rs.Run(tmp_path / "run") as run:
        (_, entry), *_ = run.trainings()
    speed, energy = entry.training.terms[-1][1]
    assert energy == pytest.approx(speed**2, rel=0.05)


@pytest.mark.heavy
def test_reading_a_run_never_runs_its_command_and_its_page_tells_no_secret(tmp_path):
    crash = "if name.endswith('07'): sys.exit(os.environ['KEY'] + ' in ' + folder)"
    task = command_task(tmp_path, crash, LEARNS, env={"KEY": "hunter2"})
    result = rs.evolve(task, budget=20, out=tmp_path / "run")
    assert "exit status 1" in " ".join(result.notes)
    before = calls(tmp_path)
    page = rs.Report(tmp_path / "run").write().read_text()
    assert rs.verify(tmp_path / "run") is None
    assert rs.resume(tmp_path / "run").verdict == result.verdict
    assert calls(tmp_path) == before
    assert not [each for each in ("hunter2", tmp_path.name, "train.py") if each in page]


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ("sys.exit('out of fuel')", "exit status 1"),
        ("print('out of fuel'); os.kill(os.getpid(), 9)", "signal 9"),
        ("print('out of fuel'); os.killpg(0, signal.SIGTERM)", "signal 15"),
        ("subprocess.run([sys.executable, '-Sc', 'raise OSError(\"out of fuel\")'])", "traceback"),
        ("print('out of fuel'); input()", "exit status 1"),
    ],
)
def test_a_failing_command_is_tried_twice_and_shows_its_last_lines(tmp_path, ending, said):
    task = command_task(tmp_path, LEARNS, f"if seed == 2: {ending}")
    results = train_on_seeds(task, {}, [1, 2, 3], tmp_path / "trials")
    assert [each.objective is None for each in results] == [False, True, False]
    assert [name[-1] for name, _ in calls(tmp_path)] == list("0112")
    assert "train.py 2" in results[1].error
    assert "out of fuel" in results[1].error
    assert said in results[1].error.splitlines()[-1]


def test_a_diverged_training_fails_at_once_and_a_later_missing_score_does_not_stop_the_run(
    tmp_path,
):
    script = "print({1: 'score 1', 2: 'score 1\\nscore nan'}.get(seed))"
    results = train_on_seeds(command_task(tmp_path, script), {}, [1, 2, 3])
    assert [(each.objective, bool(each.error)) for each in results] == [
        (1, False),
        (None, False),
        (None, True),
    ]


def test_a_missing_term_stops_a_run_at_first_and_fails_no_later_training(tmp_path):
    script = "print('score 1', 'total 2' * (seed == 1))"
    task = command_task(tmp_path, script, terms={"a": r"total (\S+)"})
    assert [each.objective for each in train_on_seeds(task, {}, [1, 2])] == [1, 1]
    with pytest.raises(ValueError, match="no number for 'total"):
        train_on_seeds(task, {}, [2, 1])
    assert len(calls(tmp_path)) == 3


def test_a_missing_tag_or_program_stops_the_run_after_one_training(tmp_path):
    script = "open(folder + '/log.csv', 'w').write('success,loss\\n1,2\\n')"
    with pytest.raises(ValueError, match=r"'sucess'. The nearest that it has are 'success'"):
        rs.evolve(command_task(tmp_path, script, log="log.csv", score="sucess"))
    assert len(calls(tmp_path)) == 1
    with pytest.raises(ValueError, match=r"cannot start: ./absent: No such file"):
        rs.evolve(command_task(tmp_path, run=["./absent", "{seed}", "{rewards}"]))


@pytest.mark.heavy
def test_a_pinned_seed_is_named_and_recommends_nothing(tmp_path):
    task = command_task(tmp_path, "rng.seed(0)", LEARNS, LEARNS)
    assert "same scores on different" in objection(lambda: rs.evolve(task))


def test_a_shaped_score_is_refused(tmp_path):
    script = "for _ in range(20): print('score', rewards['a'] * rng.gauss(9, 1))"
    with pytest.raises(ValueError, match="shaped return"):
        rs.evolve(command_task(tmp_path, script))


@pytest.mark.parametrize(
    "ending",
    [
        "os._exit(0)",
        "import shutil; shutil.rmtree(folder)",
        "class Viewer:\n  def __del__(self): 1 / 0\nviewer = Viewer()",
    ],
)
def test_an_untidy_ending_is_no_failure(tmp_path, ending):
    assert rs.train(command_task(tmp_path, "print('score 3')", ending)).scores[-1] == 3


@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), 9)", "time.sleep(60)"])
def test_a_command_that_says_it_is_done_may_crash_or_hang(tmp_path, monkeypatch, ending):
    monkeypatch.setattr(_process, "EXIT_SECONDS", 0.05)
    script = "print('score 3')\nif seed == 1: sys.exit()\nprint('Saved')"
    task = command_task(tmp_path, script, ending, done="^Saved")
    assert rs.train(task).scores[-1] == 3
    assert has_ended(calls(tmp_path)[0][1])
    with pytest.raises(rs.LearnerError, match="without printing"):
        rs.train(task, seed=1)


def test_a_command_may_log_to_its_working_folder(tmp_path):
    run = [sys.executable, "{root}/train.py", "{seed}", "{dir}", "{rewards_json}"]
    script = "open('log.csv', 'w').write('win\\n3\\n')"
    task = command_task(tmp_path, script, run=run, cwd="{dir}", log="log.csv", score="win")
    assert rs.train(task).scores[-1] == 3
    assert "train.py" in task.code()


@pytest.mark.heavy
def test_nothing_outlives_a_training_that_ends_or_times_out(tmp_path):
    task = command_task(tmp_path, FORKS, LEARNS, "time.sleep(60 * (seed == 2))", timeout=1.5)
    rs.train(task)
    wait_until(lambda: all_ended(tmp_path), 2)
    assert [each.timed_out for each in train_on_seeds(task, {}, [1, 2])] == [False, True]
    wait_until(lambda: all_ended(tmp_path), 2)


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
@pytest.mark.heavy
def test_a_stopped_run_leaves_no_process_and_repeats_no_finished_training(tmp_path, name):
    forks = FORKS.replace("\n", "\n    ")
    hangs = f"if name.endswith('05') and not os.path.exists('pids'):{forks}time.sleep(60)"
    study = write_study(tmp_path, hangs, LEARNS)
    with start(tmp_path, "evolve", study, "--out", "run") as driver:
        wait_until((tmp_path / "pids").exists)
        driver.send_signal(getattr(signal, name))
    wait_until(lambda: all_ended(tmp_path), 3)
    result = rs.resume(tmp_path / "run")
    numbers = [int(name[-6:]) for name, _ in calls(tmp_path)]
    assert numbers == [*range(6), *range(5, result.trainings)]


@pytest.mark.heavy
def test_an_edit_stops_a_run_that_is_under_way_and_then_its_resume(tmp_path):
    edits = "if name.endswith('04'): open('train.py', 'a').write('\\nedited = True')"
    with pytest.raises(ValueError, match=r"train.py has changed"):
        rs.evolve(command_task(tmp_path, edits, LEARNS), budget=20, out=tmp_path / "run")
    with pytest.raises(ValueError, match=r"train.py has changed"):
        rs.resume(tmp_path / "run")
    assert len(calls(tmp_path)) == 5
    assert "edited after 5" in " ".join(rs.resume(tmp_path / "run", accept_edit=True).notes)


@pytest.mark.heavy
def test_a_runs_study_file_may_raise_the_timeout_but_not_change_the_command(tmp_path):
    slow = "time.sleep(0.5 * name.endswith('000000') + 60 * os.path.exists('slow'))"
    task, file = command_task(tmp_path, slow, LEARNS, timeout=0.2), tmp_path / "run/study.toml"
    (tmp_path / "slow").touch()
    with pytest.raises(rs.LearnerError, match=r"timeout of 0.2 seconds"):
        rs.evolve(task, budget=20, out=file.parent)
    (tmp_path / "slow").unlink()
    raised = file.read_text().replace("timeout = 0.2", "timeout = 30")
    file.write_text(raised.replace("[command.env]", "[command.env]\nFAST = 1"))
    with pytest.raises(ValueError, match="the task has changed"):
        rs.resume(file.parent)
    file.write_text(raised)
    rs.resume(file.parent)
    rs.evolve(command_task(tmp_path, LEARNS), budget=20, workers=2, out=tmp_path / "whole")
    assert records(file.parent) == records(tmp_path / "whole")


def test_each_worker_has_its_own_gpu_among_those_that_the_run_was_given(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")
    script = """
        while len(open("calls").readlines()) < 2: time.sleep(0.01)
        print("score", os.environ["CUDA_VISIBLE_DEVICES"])
    """
    results = train_on_seeds(command_task(tmp_path, script, gpus=[0, 2], timeout=30), {}, [1, 2])
    assert [each.objective for each in results] == [4, 6]


def test_a_guard_is_read_from_the_log_and_a_later_training_without_it_fails(tmp_path):
    script, guards = "print('score 1', 'watts 3' * (seed == 1))", {"power": "min"}
    with pytest.raises(ValueError, match="among metrics"):
        command_task(tmp_path, script, guards=guards)
    task = command_task(tmp_path, script, guards=guards, metrics={"power": r"watts (\S+)"})
    first, second = train_on_seeds(task, {}, [1, 2])
    assert first.guards == {"power": 3}
    assert "no number for 'watts" in second.error
