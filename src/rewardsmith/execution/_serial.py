"""The back end that trains in turn, in the calling thread, where a debugger can follow."""

from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from rewardsmith.tasks import BaseTask

from ._job import Attempt, Job
from ._training import train


class Serial:
    def __init__(self, task: BaseTask, folder: Path | None) -> None:
        self._task = task
        self._folder = folder

    def run(self, waiting: deque[Job], ahead: Sequence[Job] = ()) -> Iterator[Sequence[Attempt]]:
        while waiting:
            job = waiting.popleft()
            yield [(job, train(self._task, job, self._folder))]

    def close(self, hurry: bool) -> None:
        """Nothing is in flight."""
