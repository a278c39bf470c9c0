"""Format 1 of a run's database (see docs/formats.md): numbered JSON records with checksums."""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from rewardsmith.learners.neat import Genome
from rewardsmith.search import DEFAULT_SEARCH, SEARCH_VERSION, Plan, Timetable
from rewardsmith.trial import BaseTask, TaskSpec, Training

DATABASE = "run.sqlite"
CONTROLLER = "controller.json"
APPLICATION_ID = int.from_bytes(b"RwSm")
FORMAT_VERSION = 1
TABLES = ("settings", "stages", "candidates", "trainings", "stats", "conclusions", "seconds")
TOTAL_SECONDS = -1  # its number in `seconds`, where the others are meta-generations


class Settings(msgspec.Struct, frozen=True):
    task: TaskSpec
    seed: int
    preset: str | None
    search_version: int
    release: str  # of rewardsmith, for the reader: it is the versions that are compared
    search: str = DEFAULT_SEARCH

    @property
    def versions(self) -> dict[str, int]:
        return self.task.versions | {"search": self.search_version}

    def other_version(self, current: Mapping[str, int]) -> str | None:
        """Say which of these parts the run had another version of, if any."""
        for part, version in current.items():
            if self.versions.get(part) != version:
                return (
                    f"made with {part} version {self.versions.get(part)} (rewardsmith "
                    f"{self.release}), and this is {part} version {version}"
                )
        return None

    def check_versions(self, current: Mapping[str, int]) -> None:
        if difference := self.other_version({**current, "search": SEARCH_VERSION}):
            raise ValueError(
                f"the run was {difference}, which gives other bytes. "
                "It can be read, but only that release can resume or verify it."
            )

    def check_task(self, task: BaseTask) -> None:
        """Refuse a task that is not the one that the run began with."""
        ours, theirs = (
            msgspec.json.decode(msgspec.json.encode(x)) | {"deterministic": x.deterministic}
            for x in (task.spec(), self.task)
        )
        for fields in (ours, theirs):
            rewards = [[name, sorted(each.items())] for name, each in fields["rewards"].items()]
            fields |= fields.pop("options") | {"rewards": rewards}
            fields.pop("source", None)
        for name in theirs:
            if not _agrees(theirs[name], ours.get(name)):
                raise ValueError(
                    f"the task has changed since the run began: its {name} was "
                    f"{theirs[name]!r:.200} and is now {ours.get(name)!r:.200}"
                )


def _agrees(stored: object, current: object) -> bool:
    """Compare JSON values. A setting that was added after the run was stored is no change."""
    if isinstance(stored, dict) and isinstance(current, dict):
        return all(_agrees(value, current.get(key)) for key, value in stored.items())
    return stored == current


class Stage(msgspec.Struct, frozen=True):
    """The first part of a run, or an extension. ``budget`` is the run's total at its end."""

    budget: int
    plan: Plan


class Candidate(msgspec.Struct, frozen=True, omit_defaults=True):
    """A controller that a search proposed: its network, or else its timetable."""

    meta_gen: int
    genome: Genome | None = None
    timetable: Timetable = ()


class Entry(msgspec.Struct, frozen=True, gc=False):
    """A training and what it was for. Candidate 0 is the baseline, -1 a controller's average."""

    phase: str
    candidate: int
    seed: int
    training: Training


def checksum(number: int, body: str) -> int:
    return zlib.crc32(body.encode(), number % 2**32)


def encode(record: object) -> str:
    return msgspec.json.encode(record).decode()


def insert(database: sqlite3.Connection, table: str, number: int, body: str) -> None:
    """Add a record. One that is there stays as it is, except the total time, which moves on."""
    verb = "REPLACE" if number == TOTAL_SECONDS else "INSERT OR IGNORE"
    database.execute(
        f"{verb} INTO {table} VALUES (?, ?, ?)", (number, body, checksum(number, body))
    )


def new_database(settings: Settings, stage: Stage) -> bytes:
    """Return the file of a run that has not yet trained anything."""
    database = sqlite3.connect(":memory:")
    try:
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for table in TABLES:
            columns = "number INTEGER PRIMARY KEY, body TEXT NOT NULL, checksum INTEGER NOT NULL"
            database.execute(f"CREATE TABLE {table} ({columns})")
        insert(database, "settings", 0, encode(settings))
        insert(database, "stages", 0, encode(stage))
        database.commit()
        return database.serialize()
    finally:
        database.close()


def connect(path: Path) -> sqlite3.Connection:
    """Open a run's database. Any other file is refused by its header, and left as it is."""
    try:
        path.stat()
    except OSError as error:
        raise ValueError(
            f"there is no run in {path.parent}: {path.name}: {error.strerror}"
        ) from None
    uri = path.resolve().as_uri()
    application, version = _header(uri)
    if application != APPLICATION_ID:
        raise ValueError(f"{path} is not a rewardsmith run, or it is unreadable or damaged")
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this release reads {FORMAT_VERSION}; "
            "a newer rewardsmith may open it"
        )
    # Not read-only: a reader must be able to undo a write that was cut short.
    return sqlite3.connect(f"{uri}?mode=rw", uri=True, timeout=60, check_same_thread=False)


def _header(uri: str) -> tuple[int, int]:
    """Return a file's application and version, or zeros, without writing to it or beside it.

    Only SQLite may open the file: closing it in any other way drops this process's locks on it.
    """
    try:
        with closing(sqlite3.connect(f"{uri}?mode=ro&immutable=1", uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # a write may have been cut short
            (application,) = database.execute("PRAGMA application_id").fetchone()
            (version,) = database.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError:
        return 0, 0
    return application, version


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever goes wrong in reading a database as damage."""
    try:
        yield
    except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
