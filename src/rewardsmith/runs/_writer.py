"""Keeping a run on disk as it goes."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import filelock

from rewardsmith import _files
from rewardsmith.search import Conclusion, MetaGenStats
from rewardsmith.trial import Job, Training

from . import _format
from ._format import Settings, Stage
from ._reader import Run
from ._recorder import Recorder
from ._study_file import STUDY, note_extension

LOCK = ".lock"
COMMIT_SECONDS = 1.0


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a run for this process. The system lets go of it however the process ends."""
    lock = filelock.FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(f"another process is working on the run in {folder}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def created(folder: Path, settings: Settings, stage: Stage, study: bytes) -> Iterator[None]:
    """Begin a run, and hold it, in a folder that has none."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"cannot make the folder {folder}: {error.strerror}") from None
    with locked(folder):
        for name in (_format.DATABASE, _format.CONTROLLER):
            if (folder / name).exists():
                raise ValueError(
                    f"{folder} already holds {name}, and a run is never overwritten: "
                    "choose another folder, or resume that run"
                )
        if (folder / STUDY).exists() and _files.read_bytes(folder / STUDY) != study:
            raise ValueError(
                f"{folder} holds a {STUDY}, which the run's full settings would replace: "
                "choose another folder"
            )
        _files.replace(folder / STUDY, study)
        _files.replace(folder / _format.DATABASE, _format.new_database(settings, stage))
        yield


class Writer(Recorder):
    """Stores a run that is held, and recalls what it already has. Use it in a ``with`` block.

    A thread commits once a second, so a finished training is safe however long the next one takes.
    """

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._origin = time.perf_counter() - run.seconds
        self._n_concluded = len(run.conclusions)
        self._n_stages = len(run.stages)
        self._database = _format.connect(run.path / _format.DATABASE)
        self._pending: list[tuple[str, int, str]] = []
        self._committing = threading.Lock()
        self._failure: OSError | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._commit_often, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        try:
            if self._failure is None:
                self._commit()
        finally:
            self._database.close()

    def add_stage(self, stage: Stage) -> None:
        self.take("stages", self._n_stages, _format.encode(stage))
        self._n_stages += 1
        self._commit()
        note_extension(self._run.path, stage.budget)

    def take(self, table: str, number: int, body: str) -> None:
        if self._failure:
            raise self._failure
        self._pending.append((table, number, body))

    def recall(self, first: int, jobs: Sequence[Job]) -> Mapping[int, Training]:
        found = {}
        for number, entry in self._run.trainings(first, first + len(jobs)):
            job = jobs[number - first]
            if (entry.phase, entry.candidate, entry.seed) != (job.phase, job.candidate, job.seed):
                raise ValueError(
                    f"stored training {number} is not the one that the search asks for"
                )
            found[number] = entry.training
        return found

    def searched(self, stats: MetaGenStats, seconds: float) -> None:
        super().searched(stats, seconds)
        self.take("seconds", stats.meta_gen, _format.encode(seconds))

    def concluded(self, stage: int, conclusion: Conclusion) -> None:
        file = self._run.path / _format.CONTROLLER
        # The file comes first, so a stage that is stored as ended always has its controller.
        if stage >= self._n_concluded or not file.exists():
            self._commit()
            conclusion.controller.save(file)
        super().concluded(stage, conclusion)
        self._commit()

    def _commit_often(self) -> None:
        try:
            while not self._closing.wait(COMMIT_SECONDS):
                self._commit()
        except OSError:
            return  # `take` raises it in the search's thread

    def _commit(self) -> None:
        with self._committing:
            records = self._pending.copy()
            try:
                with self._database as database:
                    for record in records:
                        _format.insert(database, *record)
                    if records and database.total_changes:
                        seconds = _format.encode(time.perf_counter() - self._origin)
                        _format.insert(database, "seconds", _format.TOTAL_SECONDS, seconds)
            except sqlite3.Error as error:
                self._failure = OSError(
                    f"cannot write the run in {self._run.path}: {error}. All but its last seconds "
                    "are kept; free some space if the disk is full, and resume it"
                )
                raise self._failure from None
            del self._pending[: len(records)]
