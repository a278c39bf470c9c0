"""A schedule that is fixed in advance."""

import math
from bisect import bisect_right
from collections.abc import Mapping

from rewardsmith import _checks

from ._controller import MAX_GENERATIONS
from ._rewards import checked_value
from ._steering import Steering


class Table:
    """Rewards by generation, as in ``Table({0: {"energy": -0.1}, 10: {"energy": -0.4}})``.

    A reward keeps its value until a later row names it, and its hand-tuned value until the first.
    """

    def __init__(self, rows: Mapping[int, Mapping[str, float]]) -> None:
        for generation, row in rows.items():
            _checks.whole("a table's generation", generation, 0, MAX_GENERATIONS)
            if not isinstance(row, Mapping):
                raise ValueError(f"generation {generation} must map names to values, not {row!r}")
        self.rows = {
            int(generation): {name: checked_value(name, value) for name, value in row.items()}
            for generation, row in sorted(rows.items())
        }
        self._generations = list(self.rows)
        self.period = math.gcd(*self.rows) or MAX_GENERATIONS

    def __repr__(self) -> str:
        return f"Table({self.rows})"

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
