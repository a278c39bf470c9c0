"""Where a run's trainings take place. It never changes their bytes, so a run does not store it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from rewardsmith.kernels.cuda import open_device
from rewardsmith.trial import BaseTask, Lab, Listener, RayExecutor, check_workers

GPU_SHARE = 1 / 8  # for each of a cluster's workers, since one core cannot keep a GPU busy


@dataclass(frozen=True)
class Venue:
    """The keywords of ``evolve``, ``resume`` and ``verify`` that say where to train."""

    workers: int | None = None
    device: str = "cpu"
    cluster: str | None = None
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

    def admit(self, task: BaseTask) -> BaseTask:
        """Return the task as it trains here, or refuse it, before anything is written."""
        moved = task.on(self.device)
        if self.device == "cuda" and self.cluster is None and self.executor is None:
            open_device()  # elsewhere, the first training says what is missing
        return moved

    @contextmanager
    def opened(self) -> Iterator[Self]:
        """Join the cluster, if there is one, and give the venue that has labs on it."""
        if self.cluster is None:
            yield self
        else:
            with RayExecutor(
                self.cluster, num_gpus=GPU_SHARE * (self.device == "cuda")
            ) as executor:
                yield replace(self, cluster=None, executor=executor)

    def lab(self, task: BaseTask, listeners: Sequence[Listener], folder: Path | None) -> Lab:
        return Lab(task, self.workers, listeners, folder, self.executor)
