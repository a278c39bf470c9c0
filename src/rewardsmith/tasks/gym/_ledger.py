"""Paying for many steps at once, for a learner that needs only each episode's totals."""

from collections.abc import Mapping

import numpy as np

from ._episodes import Doubles, Indices, Tally
from ._shaped import TOLERANCE, Shaping, check_sum, weigh
from ._terms import Reader, paid_for


def readers_of(shaping: Shaping) -> dict[str, Reader]:
    """Return all that a ledger needs of each step, by its name in messages."""
    readers = {f"the term {name}": read for name, read in shaping.terms.items()}
    if shaping.checked or shaping.setter:
        readers["the reward"] = paid_for
    return readers | {"score": shaping.score}


class Ledger:
    """Numbered episodes under one set of rewards."""

    def __init__(self, shaping: Shaping, rewards: Mapping[str, float], n_episodes: int) -> None:
        self._shaping = shaping
        self._weights = [rewards[name] for name in shaping.hand_tuned]
        self.tally = Tally(n_episodes, len(shaping.terms), shaping.score_over)

    def pay(self, episodes: Indices, readings: Doubles) -> None:
        """Count some steps, given the episode of each and ``readings[reader, step]``."""
        shaping = self._shaping
        terms, scores = readings[: len(shaping.terms)], readings[-1]
        with np.errstate(all="ignore"):
            paid = weigh(self._weights, terms) if shaping.terms else readings[-2]
            if shaping.checked:
                self._check(terms, readings[-2])
        self.tally.add(episodes, scores, paid, *terms)

    def _check(self, terms: Doubles, rewards: Doubles) -> None:
        hand_tuned = self._shaping.hand_tuned
        gaps = abs(weigh(list(hand_tuned.values()), terms) - rewards)
        for step in np.flatnonzero(gaps > TOLERANCE * abs(rewards)):
            check_sum(hand_tuned, terms[:, step].tolist(), rewards[step])
