"""Keeping a run on disk as it goes."""

import threading
import time
from collections.abc import Sequence
from typing import Self

from rewardsmith.execution import Finished
from rewardsmith.search import Conclusion, MetaGenStats, Stage

from . import _database
from ._format import CONTROLLER, Edit
from ._reader import Run
from ._store import Record, RunStore
from ._study_file import note_extension

COMMIT_SECONDS = 1.0


class DiskStore(RunStore):
    """Stores a run whose folder is held, and recalls what it has. Use it in a ``with`` block.

    A thread commits once a second, so a finished training is safe however long the next one takes.
    A failure, and all that follows from it, waits until another training has finished: if the run
    stops first, the cause may lie with the machine or the code, and ``resume`` tries it again.
    """

    def __init__(self, run: Run, seconds: float | None = None) -> None:
        super().__init__(run)
        self._origin = time.perf_counter() - (seconds or run.seconds)
        self._n_concluded = len(run.conclusions)
        self._n_stages = len(run.stages)
        self._connection, _ = _database.connect(run.folder / _database.DATABASE)
        self._pending: list[Record] = []
        self._held: list[Record] = []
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
            self._connection.close()

    def add_stage(self, stage: Stage) -> None:
        self.put([("stages", self._n_stages, _database.encode(stage))])
        self._n_stages += 1
        self._commit()
        note_extension(self.run.folder, stage.budget)

    def add_edit(self, edit: Edit) -> None:
        self.put([("edits", len(list(self.run.bodies("edits"))), _database.encode(edit))])

    def put(self, records: Sequence[Record]) -> None:
        if self._failure:
            raise self._failure
        (self._held or self._pending).extend(records)

    def trained(self, finished: Finished, recalled: bool) -> None:
        if recalled:
            return
        if any(result.objective is not None for _, result in finished):
            self._release()
            self.put(self.records_of(finished))
        else:
            self._held += self.records_of(finished)

    def searched(self, stats: MetaGenStats, seconds: float) -> None:
        super().searched(stats, seconds)
        self.put([("seconds", stats.meta_gen, _database.encode(seconds))])

    def concluded(self, stage: int, conclusion: Conclusion) -> None:
        self._release()
        file = self.run.folder / CONTROLLER
        # The file comes first, so a stage that is stored as ended always has its controller.
        if conclusion.stands and (stage >= self._n_concluded or not file.exists()):
            self._commit()
            conclusion.controller.save(file)
        super().concluded(stage, conclusion)
        self._commit()

    def _release(self) -> None:
        held, self._held = self._held, []
        self.put(held)

    def _commit_often(self) -> None:
        try:
            while not self._closing.wait(COMMIT_SECONDS):
                self._commit()
        except OSError:
            return  # `put` raises it in the search's thread

    def _commit(self) -> None:
        with self._committing:
            records = self._pending.copy()
            try:
                with _database.writing(self.run.path), self._connection as database:
                    for record in records:
                        _database.insert(database, *record)
                    if records and database.total_changes:
                        seconds = _database.encode(time.perf_counter() - self._origin)
                        _database.insert(database, "seconds", _database.TOTAL_SECONDS, seconds)
            except OSError as error:
                self._failure = error
                raise
            del self._pending[: len(records)]
