"""Paying for many steps at once, for a learner that needs only each episode's totals."""

from collections.abc import Mapping
from operator import attrgetter

import numpy as np

from rewardsmith.tasks import Bonus

from ._episodes import Doubles, Indices, Tally
from ._shaped import TOLERANCE, Shaping, check_sum, weigh
from ._terms import Reader, paid_for


def readers_of(shaping: Shaping) -> dict[str, Reader]:
    """Return all that a ledger needs of each step, by its name in messages."""
    readers = {f"the term {name}": read for name, read in shaping.terms.items()}
    readers |= {f"the signal {name}": read for name, read in shaping.signals.items()}
    if shaping.bonus and shaping.bonus.gamma is not None:
        readers["the ending"] = attrgetter("terminated")
    if shaping.checked or shaping.setter:
        readers["the reward"] = paid_for
    return readers | {"score": shaping.score}


class Ledger:
    """Numbered episodes under one set of rewards."""

    def __init__(self, shaping: Shaping, rewards: Mapping[str, float], n_episodes: int) -> None:
        self._shaping = shaping
        self._weights = [rewards[name] for name in shaping.hand_tuned]
        self.tally = Tally(n_episodes, len(shaping.terms), shaping.score_over)
        # A start's potential is left out: it is the same whatever is done from there.
        self._potentials = np.zeros(n_episodes)

    def pay(self, episodes: Indices, readings: Doubles) -> None:
        """Count some steps, given the episode of each and ``readings[reader, step]``."""
        shaping = self._shaping
        terms, scores = readings[: len(shaping.terms)], readings[-1]
        with np.errstate(all="ignore"):
            paid = weigh(self._weights, terms) if shaping.terms else readings[-2]
            if shaping.checked:
                self._check(terms, readings[-2])
            if shaping.bonus:
                paid = paid + self._bonuses(shaping.bonus, episodes, readings[len(terms) :], paid)
        self.tally.add(episodes, scores, paid, *terms)

    def _bonuses(
        self, bonus: Bonus, episodes: Indices, readings: Doubles, paid: Doubles
    ) -> Doubles:
        """Return what a program pays for each step, given the readings from the signals on."""
        signals = self._shaping.signals
        values: Doubles = bonus.value(dict(zip(signals, readings, strict=False)), paid)
        if bonus.gamma is None:
            return values
        order = np.argsort(episodes, kind="stable")
        is_first = np.diff(episodes[order], prepend=-1) != 0
        before = np.empty_like(values)
        before[order] = np.where(
            is_first, self._potentials[episodes[order]], np.roll(values[order], 1)
        )
        np.put(self._potentials, episodes, values)  # of which each episode's last stays
        return np.asarray(bonus.shaping(before, values, readings[len(signals)]))

    def _check(self, terms: Doubles, rewards: Doubles) -> None:
        hand_tuned = self._shaping.hand_tuned
        gaps = abs(weigh(list(hand_tuned.values()), terms) - rewards)
        for step in np.flatnonzero(gaps > TOLERANCE * abs(rewards)):
            check_sum(hand_tuned, terms[:, step].tolist(), rewards[step])
