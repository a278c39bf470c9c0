"""Gathering steps into episodes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Doubles = NDArray[np.float64]
type Indices = NDArray[np.intp]

# What a score starts from, and how steps change it. Each takes the steps in order.
SCORE_OVER: dict[str, tuple[float, Callable[[Doubles, Indices, Doubles], object]]] = {
    "sum": (0.0, np.add.at),
    "mean": (0.0, np.add.at),
    "max": (-np.inf, np.maximum.at),
    "min": (np.inf, np.minimum.at),
    "last": (0.0, np.put),
}


class Episode(NamedTuple):
    """A finished episode: its true score, the rewards paid, and each term's unweighted total."""

    score: float
    success: bool | None
    paid: float
    length: int
    terms: tuple[float, ...]


class Tally:
    """The running totals of numbered episodes, whose steps may come interleaved."""

    def __init__(self, n_episodes: int, n_terms: int, score_over: str) -> None:
        start, self._gather = SCORE_OVER[score_over]
        self._is_mean = score_over == "mean"
        self._scores = np.full(n_episodes, start)
        self._lengths = np.zeros(n_episodes, np.int64)
        self._totals = np.zeros((1 + n_terms, n_episodes))
        self.successes: list[bool | None] = [None] * n_episodes

    def add(self, episodes: Indices, scores: Doubles, paid: Doubles, *terms: Doubles) -> None:
        """Count some steps. Each array has an entry for each, and the first says whose it is."""
        np.add.at(self._lengths, episodes, 1)
        with np.errstate(all="ignore"):  # what is not finite goes on to fail its genome or trial
            self._gather(self._scores, episodes, scores)
            for totals, values in zip(self._totals, (paid, *terms), strict=True):
                np.add.at(totals, episodes, values)

    def episodes(self) -> list[Episode]:
        scores = self._scores / self._lengths if self._is_mean else self._scores
        paid, terms = self._totals[0].tolist(), map(tuple, self._totals[1:].T.tolist())
        lengths = self._lengths.tolist()
        return list(
            map(Episode, scores.tolist(), self.successes, paid, lengths, terms, strict=True)
        )
