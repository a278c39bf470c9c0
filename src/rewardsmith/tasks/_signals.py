"""A task's signals: paying a program of them, and keeping a sample for a search to go by."""

import keyword
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks
from rewardsmith.schedules import Program
from rewardsmith.schedules.expression import FUNCTIONS

type Doubles = NDArray[np.float64]

MAX_SIGNALS = 100
MAX_NAME = 64
MAX_SIGNAL = 1e30  # a row with a larger one is not sampled
SAMPLE_SIZE = 192
BUFFERED_ROWS = 4096
MIXER = np.uint64(0x9E3779B97F4A7C15)


def checked_signals(given: Mapping[str, str] | None) -> dict[str, str]:
    if not isinstance(given, Mapping | None):
        raise ValueError(f"signals must map names to descriptions, not {_checks.brief(given)}")
    _checks.whole("the number of signals", len(given or ()), 0, MAX_SIGNALS)
    for name, description in (given or {}).items():
        is_name = isinstance(name, str) and name.isidentifier() and len(name) <= MAX_NAME
        is_name = is_name and unicodedata.is_normalized("NFKC", name)  # as Python reads names
        if not is_name or keyword.iskeyword(name) or name in FUNCTIONS:
            raise ValueError(
                f"a signal's name must be a Python name of up to {MAX_NAME} letters, and not a "
                f"function's; not {_checks.brief(name)}"
            )
        if not isinstance(description, str):
            raise ValueError(
                f"the signal {name} needs a description in words, not {_checks.brief(description)}"
            )
    return dict(given or {})


class Sample:
    """Some of the distinct steps of a training, each as its usual reward and its signals.

    It keeps the rows of lowest hash, which is a fair draw that needs no seed, and those where a
    column was lowest or highest, so that a rare signal is never missed.
    """

    def __init__(self, n_signals: int) -> None:
        self._kept = np.empty((0, 2 + n_signals))  # each with its count first
        self._rows: list[list[float]] = []
        self._tables: list[Doubles] = []
        self._n_waiting = 0

    def add(self, usual: Any, signals: Doubles, counts: Any = 1.0) -> None:
        """Take [row, signal], with one usual reward and one count for each row or for all."""
        table = np.empty((len(signals), self._kept.shape[1]))
        table[:, 0], table[:, 1], table[:, 2:] = counts, usual, signals
        self._tables.append(table)
        self._count(len(table))

    def add_one(self, usual: float, signals: list[float]) -> None:
        self._rows.append([1.0, usual, *signals])
        self._count(1)

    def merge(self, other: Sample) -> None:
        other._thin()
        self.add(other._kept[:, 1], other._kept[:, 2:], other._kept[:, 0])

    def rows(self) -> list[list[float]]:
        """Return [row, (count, usual reward, *signals)]. A mere extreme has a count of 0."""
        self._thin()
        rows: list[list[float]] = self._kept.tolist()
        return rows

    def _count(self, n_rows: int) -> None:
        self._n_waiting += n_rows
        if self._n_waiting >= BUFFERED_ROWS:
            self._thin()

    def _thin(self) -> None:
        singles = np.array(self._rows, np.float64).reshape(-1, self._kept.shape[1])
        table = np.concatenate([self._kept, singles, *self._tables]) + 0.0
        self._rows, self._tables, self._n_waiting = [], [], 0
        table = table[(np.abs(table[:, 1:]) < MAX_SIGNAL).all(axis=1)]
        if not len(table):
            return
        hashes = np.zeros(len(table), np.uint64)
        for column in table.view(np.uint64).T[1:]:
            for mixed_in in (column, MIXER):
                hashes = (hashes ^ mixed_in) * MIXER
                hashes ^= hashes >> np.uint64(32)
        _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
        counts, table = np.bincount(inverse, table[:, 0]), table[first]
        is_kept = np.arange(len(table)) < SAMPLE_SIZE
        table[:, 0] = counts * is_kept
        is_kept[table[:, 1:].argmin(axis=0)] = is_kept[table[:, 1:].argmax(axis=0)] = True
        self._kept = table[is_kept]


class Bonus:
    """A program at work in one training.

    Attributes:
        gamma: The discount, if the program is a potential.
        sample: Of the signals, if a search has asked for one.
    """

    def __init__(self, program: Program, signals: tuple[str, ...]) -> None:
        self.evaluator = program.evaluator(signals)
        self.gamma = program.gamma
        self.sample = Sample(len(signals)) if program.is_sampled else None

    def value(self, signals: dict[str, Any], usual: Any = 0.0) -> Any:
        """Return the program's value for a step, whose ``usual`` reward is 0 if it is unknown."""
        value = self.evaluator(signals)
        if self.sample is None:
            return value
        names = self.evaluator.signals
        if isinstance(value, float):
            self.sample.add_one(usual, [signals[name] for name in names])
        else:
            self.sample.add(usual, self.evaluator.table(signals).reshape(-1, len(names)))
        return value

    def shaping(self, before: Any, after: Any, terminated: Any) -> Any:
        """Return what a potential pays. It is 0 in a terminal state (Ng et al., 1999)."""
        return self.gamma * after * (1 - terminated) - before
