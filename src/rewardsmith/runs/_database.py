"""A run's SQLite file (docs/reference/formats.md): numbered JSON records with checksums."""

import errno
import sqlite3
import sys
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from rewardsmith import _files

DATABASE = "run.sqlite"
APPLICATION_ID = int.from_bytes(b"RwSm")
FORMAT_VERSION = 2
FORMAT_1_TABLES = "settings", "stages", "candidates", "trainings", "stats", "conclusions", "seconds"
TABLES = *FORMAT_1_TABLES, "edits", "handouts", "replies"
COLUMNS = "number INTEGER PRIMARY KEY, body TEXT NOT NULL, checksum INTEGER NOT NULL"
TOTAL_SECONDS = -1  # its number in `seconds`, where the others are meta-generations


def checksum(number: int, body: str) -> int:
    return zlib.crc32(body.encode(), number % 2**32)


def encode(record: object) -> str:
    return msgspec.json.encode(record).decode()


def insert(database: sqlite3.Connection, table: str, number: int, body: str) -> None:
    """Add a record. One that is there stays as it is, except a handout and the total time."""
    verb = "REPLACE" if number == TOTAL_SECONDS or table == "handouts" else "INSERT OR IGNORE"
    database.execute(
        f"{verb} INTO {table} VALUES (?, ?, ?)", (number, body, checksum(number, body))
    )


def create(path: Path, first_records: Mapping[str, object]) -> None:
    """Write the file of a run that has not yet trained anything, whole or not at all."""
    with (
        writing(path.parent),
        _files.draft_of(path) as draft,
        closing(sqlite3.connect(draft)) as database,
        database,
    ):
        database.execute("PRAGMA journal_mode = OFF")
        database.execute("BEGIN")
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for table in TABLES:
            database.execute(f"CREATE TABLE {table} ({COLUMNS})")
        for table, record in first_records.items():
            insert(database, table, 0, encode(record))


def connect(path: Path) -> tuple[sqlite3.Connection, int]:
    """Open a run's database, and return its format too. Any other file is left as it is."""
    try:
        path.stat()
    except OSError as error:
        raise ValueError(
            f"there is no run in {path.parent}: {path.name}: {error.strerror}"
        ) from None
    uri = without_host(path.resolve().as_uri())
    application, version = _header(uri)
    if application != APPLICATION_ID:
        raise ValueError(f"{path} is not a rewardsmith run, or it is unreadable or damaged")
    if not 1 <= version <= FORMAT_VERSION:
        raise ValueError(
            f"{path} has format version {version}, and this release reads up to {FORMAT_VERSION}; "
            "a newer rewardsmith may open it"
        )
    # A reader must be able to undo a write that was cut short. Without locks, nothing writes.
    mode = "mode=rw" if has_locks(path.parent) else "mode=ro&immutable=1"
    return sqlite3.connect(f"{uri}?{mode}", uri=True, timeout=60, check_same_thread=False), version


def without_host(uri: str) -> str:
    """SQLite refuses a host in a URI, so a Windows share's goes into the path."""
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def has_locks(folder: Path) -> bool:
    """Whether a folder's file system has the locks that SQLite uses, as some clusters' do not."""
    if sys.platform != "win32":
        import fcntl

        try:
            with tempfile.TemporaryFile(dir=folder) as file:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
    return True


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


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Report whatever goes wrong in writing a database as a failure of the system."""
    try:
        yield
    except sqlite3.Error as error:
        raise OSError(
            f"cannot write the run in {folder}: {error}. All but its last seconds are kept; free "
            "some space if the disk is full, and resume it"
        ) from None
