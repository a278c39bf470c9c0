"""Where a run's trainings take place. It never changes their bytes, so a run does not store it."""

import copy
import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from rewardsmith.kernels.cuda import open_device
from rewardsmith.tasks import BaseTask

from ._job import Backend
from ._members import MembersInMemory
from ._ray import RayExecutor
from ._serial import Serial
from ._slurm import OnSlurm, Slurm, check_slurm
from ._threads import Threads, check_workers

GPU_SHARE = 1 / 8  # for each of a cluster's workers, since one core cannot keep a GPU busy


@dataclass(frozen=True)
class ExecutionOptions:
    """The keywords, of ``evolve`` and its like, that say where to train."""

    workers: int | None = None
    device: str = "cpu"
    cluster: str | Slurm | None = None
    executor: Executor | None = None

    def __post_init__(self) -> None:
        check_workers(self.workers)
        if not isinstance(self.executor, Executor | None):
            raise ValueError(
                "executor must be a concurrent.futures.Executor, such as a Dask client's "
                f"get_executor(), not {self.executor!r:.80}"
            )
        if self.cluster is not None and self.executor is not None:
            raise ValueError("give a cluster or an executor, not both")
        if self.cluster == "slurm":
            object.__setattr__(self, "cluster", Slurm())

    @property
    def slurm(self) -> Slurm | None:
        return self.cluster if isinstance(self.cluster, Slurm) else None

    def place(self, task: BaseTask) -> BaseTask:
        """Return the task as it trains here, or refuse it, before anything is written."""
        moved = task.on(self.device)
        if self.device == "cuda" and not self._is_remote:
            open_device()  # elsewhere, the first training says what is missing
        if moved.gpus and self._is_remote:  # they are this machine's, and a scheduler picks others
            moved = copy.copy(moved)
            moved.gpus = ()
        return moved

    @contextmanager
    def connected(self) -> Iterator[Self]:
        """Join the cluster, if there is one, and give the options that use it."""
        if self.cluster is None:
            yield self
        elif isinstance(self.cluster, Slurm):
            check_slurm()
            yield self
        else:
            n_gpus = GPU_SHARE * (self.device == "cuda")
            with RayExecutor(self.cluster, num_gpus=n_gpus) as executor:
                yield replace(self, cluster=None, executor=executor)

    def backend(self, task: BaseTask, folder: Path | None) -> Backend:
        """Return the back end that suits a task. A Python learner may own a GPU, so it gets one."""
        if self.slurm:
            return OnSlurm(task, self.slurm, self.workers, folder)
        if self.executor is not None:
            from ._executor import OnExecutor

            return OnExecutor(task, self.executor, self._n_remote_workers, self.workers, folder)
        if task.is_native:
            return Threads(task, check_workers(self.workers), folder)
        if self._is_alone(task) and task.module is None:
            return Serial(task, folder)
        from ._processes import Processes

        if not self._is_alone(task):
            return Processes(task, self.workers or len(task.gpus) or 1, folder)
        # A file's learner gets a process of its own, so that it can end that and not the run.
        with suppress(ValueError):
            return Processes(task, 1, folder)
        return Serial(task, folder)

    def for_members(self, task: BaseTask, backend: Backend) -> Backend:
        """Return the back end for a population, which is ``backend`` if members must travel."""
        if not task.is_native:
            return MembersInMemory(task, 1) if self._is_alone(task) else backend
        return MembersInMemory(task, self._n_local_threads)

    @cached_property
    def _n_local_threads(self) -> int:
        if self._is_remote:
            logging.getLogger("rewardsmith").warning(
                "A built-in learner cannot leave its process part-way, so the populations train "
                "on this machine. Validation and the test use the cluster or executor."
            )
        return check_workers(None if self._is_remote else self.workers)

    @property
    def _is_remote(self) -> bool:
        return self.cluster is not None or self.executor is not None

    def _is_alone(self, task: BaseTask) -> bool:
        return not self._is_remote and self.workers in (None, 1) and not task.needs_a_process

    def _n_remote_workers(self) -> int:
        if self.workers is None and isinstance(self.executor, RayExecutor):
            return self.executor.n_workers()
        return check_workers(self.workers)
