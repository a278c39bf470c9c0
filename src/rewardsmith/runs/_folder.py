"""A run's folder: making one without replacing anything, and holding it against other processes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from rewardsmith import _files
from rewardsmith.search import Stage

from . import _database
from ._format import CONTROLLER, Settings
from ._study_file import STUDY, StudyFile

LOCK = ".lock"
PAGE = "report.html"
REPLAY = "replay.gif"
TRIALS = "trials"


@contextmanager
def locked(folder: Path, seconds: float = 0) -> Iterator[None]:
    """Hold a run, waiting so long for it. The system lets go however the process ends."""
    _check_locks(folder)
    lock = filelock.FileLock(folder.absolute() / LOCK)
    try:
        lock.acquire(timeout=seconds)
    except filelock.Timeout:
        raise ValueError(f"another process is working on the run in {folder}") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def created(
    folder: Path, settings: Settings, stage: Stage, file: StudyFile | None, seconds: float = 0
) -> Iterator[None]:
    """Begin a run, and hold it, in a folder that has none of a run's files."""
    study = file.to_bytes() if file else b""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"cannot make the folder {folder}: {error.strerror}") from None
    _check_unused(folder, LOCK, b"")  # first, since taking the lock empties its file
    with locked(folder, seconds):
        if os.path.lexists(folder / _database.DATABASE):
            raise ValueError(
                f"{folder} already holds {_database.DATABASE}, and a run is never overwritten: "
                "choose another folder, or resume that run"
            )
        for name in (CONTROLLER, PAGE, REPLAY, TRIALS):
            _check_unused(folder, name)
        _check_unused(folder, STUDY, study)
        if study:
            _files.replace(folder / STUDY, study)
        _database.create(folder / _database.DATABASE, {"settings": settings, "stages": stage})
        yield


def _check_unused(folder: Path, name: str, harmless: bytes | None = None) -> None:
    """Refuse a file, unless it is just what an attempt that was cut short would have left."""
    path = folder / name
    is_plain = harmless is not None and path.is_file() and not path.is_symlink()
    size = path.stat().st_size if is_plain else None
    if os.path.lexists(path) and not (size == 0 or (size and _files.read_bytes(path) == harmless)):
        raise ValueError(
            f"{folder} holds a {name}, which is never overwritten: choose another folder"
        )


def _check_locks(folder: Path) -> None:
    if not _database.has_locks(folder):
        raise ValueError(
            f"the file system of {folder} has no file locks, without which a run could be "
            "corrupted. Keep the run on one that has them, such as a local disk or NFS with its "
            "lock service, or have Lustre mounted with flock"
        )
