"""A schedule that is fixed in advance."""

import math
import os
from bisect import bisect_right
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from rewardsmith import _checks, _files

from . import _table_files
from ._controller import MAX_GENERATIONS
from ._rewards import checked_value
from ._steering import Steering


class Table:
    """Rewards by generation, as in ``Table({0: {"energy": -0.1}, 10: {"energy": -0.4}})``.

    A reward keeps its value until a later row names it, and its hand-tuned value until the first.
    ``note`` is a remark that is saved with it.
    """

    def __init__(self, rows: Mapping[int, Mapping[str, float]], note: str = "") -> None:
        for generation, row in rows.items():
            _checks.whole("a table's generation", generation, 0, MAX_GENERATIONS)
            if not isinstance(row, Mapping):
                raise ValueError(f"generation {generation} must map names to values, not {row!r}")
        self.rows = {
            int(generation): {name: checked_value(name, value) for name, value in row.items()}
            for generation, row in sorted(rows.items())
        }
        self.note = note
        self._generations = list(self.rows)
        self.period = math.gcd(*self.rows) or MAX_GENERATIONS

    def __repr__(self) -> str:
        return f"Table({self.rows})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.rows == other.rows

    def to_csv(self) -> str:
        """Return a header, a line for each row, and the note in a last column."""
        return _table_files.to_csv(self.rows, self.note)

    def to_json(self) -> str:
        """Return the note and the rows, each with its generation and rewards."""
        return _table_files.to_json(self.rows, self.note)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as ``.csv`` or ``.json``, replacing a file whole or not at all."""
        file = Path(path)
        writers = {".csv": self.to_csv, ".json": self.to_json}
        write = writers[_checks.choice("ending for a table's file", file.suffix.lower(), writers)]
        _files.replace(file, write().encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a table from CSV or JSON, as saved or as written by hand.

        Raises:
            ValueError: The file is missing or is no table; the message names the row.
        """
        return cls(_table_files.read(Path(path)))

    def filled(self, hand_tuned: Mapping[str, float]) -> "Table":
        """Return the table with every reward in every row, from generation 0."""
        current = dict(hand_tuned)
        rows = {0: current}
        for generation, row in self.rows.items():
            for name in row:
                _checks.choice("reward", name, hand_tuned)
            rows[generation] = current = current | row
        return Table(rows)

    def answer(self, steering: Steering) -> dict[str, float]:
        row = bisect_right(self._generations, steering.generation) - 1
        return dict(self.rows[self._generations[row]])
