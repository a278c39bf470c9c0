"""Reading a run's folder, whether the run is finished, interrupted or still going."""

import os
import sqlite3
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Self

import msgspec

from rewardsmith.search import (
    PILOT,
    Conclusion,
    Exchange,
    MetaGenStats,
    Stage,
    ignored_seed,
    standing_among,
)

from . import _database
from ._format import Candidate, Edit, Entry, Settings
from ._migration import Format1
from ._result import Result

MAX_PILOTS = 300
PAGE = 1000  # records read at once: a reader holds up the writer only while it fetches these


class Run:
    """A stored run, for use in a ``with`` block. It opens whatever versions made it.

    Attributes:
        path: The run's folder.
        settings: Its task, seed, preset, search and versions.

    Raises:
        ValueError: There is no run there, or its file is damaged, foreign or from a newer release.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        given = Path(path)
        self.path = given.parent if given.name == _database.DATABASE else given
        self.folder = self.path.absolute()  # for a learner may change the working folder
        self._file = self.path / _database.DATABASE
        self._connection, version = _database.connect(self._file)
        self._tables = _database.FORMAT_1_TABLES if version == 1 else _database.TABLES
        self._migration = Format1(self.bodies) if version == 1 else None
        try:
            self.settings = self._first("settings", Settings)
            self._first("stages", Stage)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the run's file."""
        self._connection.close()

    @property
    def stages(self) -> list[Stage]:
        """The budget and plan of its first part, and of each extension."""
        return [stage for _, stage in self.records("stages", Stage)]

    @property
    def conclusions(self) -> list[Conclusion]:
        """One for each stage that has ended."""
        return [conclusion for _, conclusion in self.records("conclusions", Conclusion)]

    @property
    def is_finished(self) -> bool:
        """Whether every stage has ended."""
        return len(self.conclusions) == len(self.stages)

    @property
    def stats(self) -> list[MetaGenStats]:
        """One for each meta-generation so far."""
        return [stats for _, stats in self.records("stats", MetaGenStats)]

    @property
    def seconds(self) -> float:
        """The wall time that the run has had so far."""
        total = _database.TOTAL_SECONDS
        return dict(self.records("seconds", float, total, total + 1)).get(total, 0.0)

    @property
    def ignored_seed(self) -> bool:
        """Whether its learner was found not to follow its seed."""
        return ignored_seed((x.candidate, x.seed, x.training) for x in self._pilots())

    @property
    def is_repeatable(self) -> bool:
        """Whether its trainings would come out the same again, as far as is known."""
        return self.settings.task.deterministic and not self.ignored_seed

    def candidates(self) -> Iterator[tuple[int, Candidate]]:
        """Yield the schedules that the search proposed, with their numbers."""
        return self.records("candidates", Candidate)

    def exchanges(self) -> list[Exchange]:
        """Return each request to a language model, with its reply."""
        return [exchange for _, exchange in self.records("replies", Exchange)]

    def trainings(self, first: int = 0, stop: int = 2**62) -> Iterator[tuple[int, Entry]]:
        """Yield the stored trainings with their numbers, in the order in which they were asked."""
        return self.records("trainings", Entry, first, stop)

    def result(self) -> Result:
        """Return the run's answer, as of the last stage that ended."""
        conclusions = self.conclusions
        if not (answer := standing_among(conclusions)):
            raise ValueError(f"the run in {self.path} has not finished; resume it")
        shown = [entry for _, entry in self.trainings(answer.first_shown, answer.trainings)]
        edits = [edit for _, edit in self.records("edits", Edit)]
        known = self.stats, self.seconds, self.settings, self.path
        return Result.of(conclusions, *known, self._pilots(), shown, edits)

    def check(self) -> None:
        """Read the whole file, and raise a ``ValueError`` if any of it is damaged."""
        with _database.reading(self._file):
            (problem,) = self._connection.execute("PRAGMA quick_check(1)").fetchone()
            if problem != "ok":
                raise sqlite3.DatabaseError(problem)
        for table in self._tables:
            for _ in self.bodies(table):
                pass

    def records[Record](
        self, table: str, kind: type[Record], first: int = -1, stop: int = 2**62
    ) -> Iterator[tuple[int, Record]]:
        with _database.reading(self._file):
            for number, body in self.bodies(table, first, stop):
                current = self._migration.upgraded(table, number, body) if self._migration else body
                yield number, msgspec.json.decode(current, type=kind)

    def bodies(self, table: str, first: int = -1, stop: int = 2**62) -> Iterator[tuple[int, str]]:
        """Yield a table's records from ``first`` and before ``stop``, as checked JSON."""
        if table not in self._tables:
            return
        query = f"SELECT * FROM {table} WHERE number >= ? AND number < ? ORDER BY 1 LIMIT {PAGE}"
        with _database.reading(self._file):
            while rows := self._connection.execute(query, (first, stop)).fetchall():
                for number, body, checksum in rows:
                    sound = isinstance(body, str) and _database.checksum(number, body) == checksum
                    if not sound or number < first:
                        raise sqlite3.DatabaseError(
                            f"record {number} of {table} fails its checksum"
                        )
                    yield number, body
                    first = number + 1

    def _pilots(self) -> list[Entry]:
        entries = (entry for _, entry in self.trainings(0, MAX_PILOTS))
        return list(takewhile(lambda entry: entry.phase == PILOT, entries))

    def _first[Record](self, table: str, kind: type[Record]) -> Record:
        for _, record in self.records(table, kind, 0, 1):
            return record
        raise ValueError(f"{self._file} is damaged: it has no {table}")
