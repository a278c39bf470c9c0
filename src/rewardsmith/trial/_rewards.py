"""A reward coefficient, and the values that a controller may give it."""

from collections.abc import Mapping

from msgspec import Struct, structs

from rewardsmith import _checks
from rewardsmith.kernels import core

MAX_REWARDS = 200
MAX_SIZE = 1e100
MAX_LOG_RATIO = 1e30
LN_2 = 0.6931471805599453


class Reward(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A hand-tuned value, and the range in which a controller may move it.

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
