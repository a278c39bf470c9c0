"""Beginning a run, in a folder or in memory."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path

from rewardsmith._files import PathLike
from rewardsmith.execution import ExecutionOptions
from rewardsmith.search import Observer, Stage
from rewardsmith.tasks import BaseTask

from ._disk_store import DiskStore
from ._folder import TRIALS, created
from ._format import Settings
from ._loop import run_experiment
from ._reader import Run
from ._replay import with_replay
from ._result import Result
from ._store import MemoryStore
from ._study_file import StudyFile


def start(
    task: BaseTask,
    settings: Settings,
    stage: Stage,
    options: ExecutionOptions,
    observers: Sequence[Observer],
    out: PathLike | None,
    study: StudyFile | None,
) -> Result:
    n_workers, plan = options.workers or len(task.gpus), stage.plan
    if plan.singles and n_workers > plan.width:
        logging.getLogger("rewardsmith").warning(
            "The search trains %d at a time, so %d of the %d workers will be idle until the test. "
            "A width of %d would use them all, and find a little less.",
            *(plan.width, n_workers - plan.width, n_workers, n_workers),
        )
    with options.connected() as options:
        if out is None:
            began, memory = time.perf_counter(), MemoryStore()
            done = run_experiment(task, settings, [stage], memory, options, observers)
            known = done.conclusions, done.stats, time.perf_counter() - began, settings, None
            return Result.of(*known, memory.entries(pilots=True), memory.entries(pilots=False))
        with created(Path(out), settings, stage, study), Run(out) as run:
            with DiskStore(run) as store:
                folder = run.folder / TRIALS
                run_experiment(task, settings, [stage], store, options, observers, folder)
            return with_replay(run, task)
