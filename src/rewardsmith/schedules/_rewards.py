"""A reward coefficient, and the values that a controller may give it."""

import math
from collections.abc import Mapping, Sequence

from msgspec import Struct, structs

from rewardsmith import _checks
from rewardsmith.kernels import core

MAX_REWARDS = 200
MAX_SIZE = 1e100
MAX_LOG_RATIO = 1e30
ROUNDING = (
    0.01  # the most that rounding may move a value, as a share of its distance from a landmark
)
LN_2 = 0.6931471805599453


class Reward(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A hand-tuned value, and the range in which a search may move it.

    Without ``low`` and ``high`` it is scaled by a multiplier from 1/4 to 4, as a plain number is.
    With ``log``, it moves evenly in the logarithm of its magnitude. ``low == high`` fixes it.

    It also gives the range of a learner's setting, which its task marks with ``is_setting``. A
    plain setting between 0 and 1 stays there: the multiplier scales its odds.

    Raises:
        ValueError: A number is not finite, ``value`` is outside the range, or a ``log`` range
            reaches zero.
    """

    value: float
    low: float | None = None
    high: float | None = None
    log: bool = False
    is_setting: bool = False

    def __post_init__(self) -> None:
        _checks.finite("a reward's value", self.value, -MAX_SIZE, MAX_SIZE)
        if self.low is None and self.high is None and not self.log:
            return
        if self.low is None or self.high is None:
            raise ValueError(f"a reward's range needs both low and high, not {self!r}")
        _checks.finite("a reward's low", self.low, -MAX_SIZE, MAX_SIZE)
        _checks.finite("a reward's high", self.high, self.low, MAX_SIZE)
        _checks.finite("a reward's value", self.value, self.low, self.high)
        if self.log and not (
            self.high and 1 / MAX_LOG_RATIO < self.low / self.high < MAX_LOG_RATIO
        ):
            raise ValueError(f"a log range must keep clear of zero, not {self.low} to {self.high}")

    def at(self, t: float) -> float:
        """Return the value for a controller's answer ``t`` in [-1, 1]; 0 gives ``value`` itself."""
        if self.low is None or self.high is None:
            multiplier = core.exact_exp2(2 * t)
            if self.is_share:
                return min(self.value * multiplier / (1 + self.value * (multiplier - 1)), 1.0)
            return self.value * multiplier
        bound = self.high if t >= 0 else self.low
        if self.log:
            moved = self.value * core.exact_exp2(abs(t) * core.exact_log(bound / self.value) / LN_2)
        else:
            moved = self.value + abs(t) * (bound - self.value)
        return min(max(moved, self.low), self.high)

    def answer_for(self, value: float) -> float:
        """Return the ``t`` that gives a value. Past the range it is beyond ±1, or infinite."""
        if value == self.value:
            return 0.0
        is_up = (value > self.value) == (self.at(1) > self.at(-1))
        t = 1.0 if (is_up and self.reach[1]) or not self.reach[0] else -1.0
        distance, span = (self._distance_to(each) for each in (value, self.at(t)))
        return t * distance / span if span else math.inf

    def _distance_to(self, value: float) -> float:
        """Measure on the scale along which ``t`` moves evenly."""
        if not self.log and self.low is not None:
            return value - self.value
        ratio = value / self.value if self.value else 0.0
        if self.is_share:
            ratio *= (1 - self.value) / max(1 - value, 1 / MAX_LOG_RATIO)
        return core.exact_log(min(ratio, MAX_LOG_RATIO)) if ratio > 1 / MAX_LOG_RATIO else -1e9

    def rounded(self, value: float) -> float:
        """Return a value in its range with no more digits than tell it from 0, ±1 and ``value``."""
        slack = ROUNDING * min(abs(value), abs(abs(value) - 1), abs(value - self.value))
        low, high = sorted((self.at(-1), self.at(1)))
        shorter = (float(f"{value:.{digits}g}") for digits in range(2, 17))
        return next((x for x in shorter if abs(x - value) <= slack and low <= x <= high), value)

    @property
    def reach(self) -> tuple[float, float]:
        """The answers that move it: one whose value sits on a bound has only half."""
        return -float(self.at(-1) != self.at(0)), float(self.at(1) != self.at(0))

    @property
    def is_share(self) -> bool:
        """Whether it is a plain setting that may be a probability."""
        return self.is_setting and self.low is None and 0 < self.value < 1

    @property
    def is_fixed(self) -> bool:
        """Whether no schedule of a search can move it: a plain 0, or ``low == high``."""
        return self.at(-1) == self.at(1)


def as_rewards(given: Mapping[str, float | Reward]) -> dict[str, Reward]:
    """Check a user's rewards, and return each as a ``Reward`` of plain floats."""
    if not isinstance(given, Mapping):
        raise ValueError(f"rewards must map names to values, not {given!r}")
    _checks.whole("the number of rewards", len(given), 1, MAX_REWARDS)
    return {name: as_reward(name, each) for name, each in given.items()}


def as_reward(name: object, given: object, kind: str = "reward") -> Reward:
    if not (isinstance(name, str) and name):
        raise ValueError(f"a {kind}'s name must be text, not {name!r}")
    if not isinstance(given, Reward):
        return Reward(checked_value(name, given, kind))
    low, high = (None if end is None else float(end) for end in (given.low, given.high))
    return Reward(float(given.value), low, high, bool(given.log), bool(given.is_setting))


def moved(name: str, old: Reward, value: float | Reward) -> Reward:
    """Return a reward or setting with a new value, in its old range unless that brings its own."""
    if isinstance(value, Reward):
        return structs.replace(value, is_setting=old.is_setting)
    return structs.replace(old, value=checked_value(name, value))


def checked_value(name: str, value: object, kind: str = "reward") -> float:
    return _checks.finite(f"the {kind} {name}", value, -MAX_SIZE, MAX_SIZE)


def settings_among(rewards: Mapping[str, Reward]) -> list[str]:
    return [name for name, each in rewards.items() if each.is_setting]


def checked_values(values: Mapping[str, float]) -> dict[str, float]:
    return {name: checked_value(name, value) for name, value in values.items()}


def filled_in(values: Mapping[str, float], others: Mapping[str, float]) -> dict[str, float]:
    """Return ``others`` with some values replaced. A name that is not among them is refused."""
    for name in values.keys() - others.keys():
        raise _checks.unknown("reward", name, others)
    return {**others, **values}


def rewards_at(rewards: Mapping[str, Reward], answers: Sequence[float]) -> dict[str, float]:
    """Return the values that these answers, one for each reward and from -1 to 1, stand for."""
    return {name: each.at(t) for (name, each), t in zip(rewards.items(), answers, strict=True)}
