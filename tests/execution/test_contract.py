"""What every back end promises."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import rewardsmith as rs
from rewardsmith.execution import ExecutionOptions, Job, Runner
from tests.trainings import run_jobs

THREADS = ThreadPoolExecutor(2)


def own_task(is_native, folder):
    """Seed 3 always raises, and seed 5 the first time."""

    def train(trial):
        for _ in range(trial.generations):
            trial.report(trial.seed + trial.rewards["a"])
        if trial.seed == 5 and not (folder / "tried").exists():
            (folder / "tried").touch()
            raise MemoryError
        if trial.seed == 3:
            raise KeyError("unlucky")
        if trial.seed == 99:
            trial.report(0)

    task = rs.Task(train, rewards={"a": 1.0}, generations=2)
    task.is_native, task.batch_size = is_native, 3 if is_native else 1
    return task


BACK_ENDS = {
    "Serial": (False, {}),
    "Threads": (True, {"workers": 2}),
    "Processes": (False, {"workers": 2}),
    "OnExecutor": (False, {"executor": THREADS}),
    "OnExecutor, native": (True, {"executor": THREADS, "workers": 1}),
}


@pytest.mark.parametrize("name", BACK_ENDS)
def test_each_job_ends_once_and_only_one_that_keeps_raising_fails(name, tmp_path):
    is_native, options = BACK_ENDS[name]
    task = own_task(is_native, tmp_path)
    jobs = [Job("test", 0, task.baseline, seed, seed) for seed in [*range(8), 99]]
    with Runner(task, ExecutionOptions(**options)) as runner:
        assert name.startswith(type(runner._backend).__name__)
        done = run_jobs(runner, jobs[:6], jobs[6:7]) + run_jobs(runner, jobs[6:8])
        with pytest.raises(ValueError, match=r"more than 2 times.*seed 99"):
            run_jobs(runner, jobs[8:])
    assert [each.objective for each in done] == [1, 2, 3, None, 5, 6, 7, 8]
    assert [bool(each.error) for each in done] == [seed == 3 for seed in range(8)]
    assert 'raise KeyError("unlucky")' in done[3].error
