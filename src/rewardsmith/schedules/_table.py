"""A schedule that is fixed in advance."""

import math
import os
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from msgspec import field
from msgspec.structs import force_setattr

from rewardsmith import _checks, _files

from . import _table_files
from ._rewards import Reward, checked_values, filled_in
from ._schedule import MAX_GENERATIONS, Schedule
from ._steering import Steering


class Table(Schedule, frozen=True, eq=False):
    """Rewards by generation, as in ``Table({0: {"energy": -0.1}, 10: {"energy": -0.4}})``.

    A reward keeps its value until a later row names it, and its hand-tuned value until the first.
    ``note`` is a remark that is saved with it, and a run's answer also has its task's ``rewards``.
    """

    rows: Mapping[int, Mapping[str, float]]
    note: str = ""
    rewards: dict[str, Reward] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for generation, row in self.rows.items():
            _checks.whole("a table's generation", generation, 0, MAX_GENERATIONS)
            if not isinstance(row, Mapping):
                raise ValueError(f"generation {generation} must map names to values, not {row!r}")
            if self.rewards:
                self.check_names(row)
        rows = {int(at): checked_values(row) for at, row in sorted(self.rows.items())}
        force_setattr(self, "rows", rows)

    def __repr__(self) -> str:
        return f"Table({self.rows})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.rows == other.rows

    def __ne__(self, other: object) -> bool:
        return not self == other

    @cached_property
    def period(self) -> int:
        return math.gcd(*self.rows) or MAX_GENERATIONS

    @cached_property
    def _generations(self) -> list[int]:
        return list(self.rows)

    def answer(self, steering: Steering) -> dict[str, float]:
        if not (row := bisect_right(self._generations, steering.generation)):
            raise ValueError("the table has no row for generation 0")
        return dict(self.rows[self._generations[row - 1]])

    def extremes(self) -> Sequence[Mapping[str, float]]:
        return list(self.rows.values()) or [{}]

    def for_task(self, hand_tuned: Mapping[str, float]) -> Self:
        if self.rewards:
            self.check_names(hand_tuned)
        rows = {0: (current := dict(hand_tuned))}
        for generation, row in self.rows.items():
            rows[generation] = current = filled_in(row, current)
        return type(self)(rows, self.note, self.rewards)

    def to_csv(self) -> str:
        """Return a header, a line for each row, and the note in a last column."""
        return _table_files.to_csv(self.rows, self.note)

    def to_json(self) -> str:
        """Return the note and the rows, each with its generation and rewards."""
        return _table_files.to_json(self.rows, self.note)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as ``.csv`` or ``.json``, replacing a file whole or not at all."""
        file = Path(path)
        if self.rewards and file.suffix.lower() != ".csv":  # a run's answer, with its ranges
            return super().save(file)
        writers = {".csv": self.to_csv, ".json": self.to_json}
        write = writers[_checks.choice("ending for a table's file", file.suffix.lower(), writers)]
        return _files.replace(file, write().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a table from CSV or JSON, as exported or as written by hand.

        Raises:
            ValueError: The file is missing or is no table; the message names the row.
        """
        return cls(_table_files.read(Path(path)))
