"""Progress in, rewards out: the one piece of logic between any learner and any schedule."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ._progress import Progress, Scale

if TYPE_CHECKING:
    from ._schedule import Schedule

N_SIGNALS = 8  # a controller's inputs, before each reward's own t
GAIN_AT_FULL_SCALE = 0.25  # of the scaled score, in one period
WAIT_AT_FULL_SCALE = 0.5  # of the horizon


class Steering:
    """Follows a training and keeps ``rewards`` and ``settings`` as the schedule wants them.

    Attributes:
        generation: How many generations have been reported.
        t: A controller's last answers, from -1 to 1; empty under any other schedule.
    """

    def __init__(self, schedule: Schedule, scale: Scale, setting_names: Sequence[str] = ()) -> None:
        self.generation = 0
        self.t: list[float] = []
        self._settings: dict[str, float] = {}
        self._setting_names = setting_names
        self._schedule = schedule
        self._period = schedule.period
        self._scale = scale
        self._sign = math.copysign(1, scale.spread)
        self._best = -math.inf  # times the sign
        self._improved = 0  # the generations completed when it last rose
        self._level_when_asked = 0.0
        self._last: Sequence[float | None] = (None,) * 5
        self._refresh()

    @property
    def rewards(self) -> dict[str, float]:
        """The coefficients for the coming generation, by name."""
        return self._rewards

    @property
    def settings(self) -> dict[str, float]:
        """The learner's settings for the coming generation, if the schedule sets any."""
        return self._settings

    def report(
        self,
        score: float | None = None,
        mean: float | None = None,
        success: float | None = None,
        failure: float | None = None,
        diversity: float | None = None,
        metrics: Mapping[str, float] | None = None,
        terms: Mapping[str, float] | None = None,
    ) -> None:
        """End a generation, with the fields of ``Progress``, and refresh ``rewards``."""
        row = (score, mean, success, failure, diversity)
        try:
            numbers = [None if value is None else float(value) for value in row]
        except (TypeError, ValueError) as error:
            raise ValueError(f"progress takes numbers or None, not {Progress(*row)}") from error
        self.follow([numbers])

    def follow(self, rows: Sequence[Sequence[float | None]]) -> None:
        """End several generations of one period. A row starts with the numbers of ``Progress``."""
        for row in rows:
            self.generation += 1
            score = row[0]
            if score is not None and self._best < self._sign * score < math.inf:
                self._best = self._sign * score
                self._improved = self.generation
        self._last = rows[-1]
        if self.generation % self._period == 0:
            self._refresh()

    def signals(self, horizon: int) -> list[float]:
        """Return a controller's first inputs. All are bounded, and all are 0 at generation 0."""
        mean, *shares = self._last[1:5]
        level = self._level
        return [
            min(self.generation / horizon, 1.0),
            level,
            self._scale(mean) if mean is not None and mean == mean else 0.0,
            _share((level - self._level_when_asked) / GAIN_AT_FULL_SCALE),
            _share((self.generation - self._improved) / (WAIT_AT_FULL_SCALE * horizon)),
            *map(_share, shares),
        ]

    @property
    def _level(self) -> float:
        return self._scale(self._sign * self._best) if self._improved else 0.0

    def _refresh(self) -> None:
        self._rewards = self._schedule.answer(self)
        if self._setting_names:
            self._settings = {name: self._rewards.pop(name) for name in self._setting_names}
        self._level_when_asked = self._level


def _share(value: float | None) -> float:
    """Hold a value within [0, 1]. A missing one, or NaN, gives 0."""
    return min(value, 1.0) if value is not None and value > 0 else 0.0
