"""Where a run's trainings take place. It never changes their bytes, so a run does not store it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rewardsmith.trial import BaseTask, Lab, Listener, check_workers


@dataclass(frozen=True)
class Venue:
    """The keywords of ``evolve``, ``resume`` and ``verify`` that say where to train."""

    workers: int | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        check_workers(self.workers)

    def admit(self, task: BaseTask) -> BaseTask:
        """Return the task as it trains here, or refuse it, before anything is written."""
        return task.on(self.device)

    def lab(self, task: BaseTask, listeners: Sequence[Listener], folder: Path | None) -> Lab:
        return Lab(task, self.workers, listeners, folder)
