"""A learner's own settings, which a schedule sets beside its rewards."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from rewardsmith import _checks
from rewardsmith.schedules import MAX_SIZE, Reward, Schedule, as_reward, moved

type SettingsLike = Mapping[str, float | Reward | None] | Sequence[str]

OFF_THE_EDGE = 0.1  # how far a share that starts at 0 or at 1 may move


class SettingSpec(NamedTuple):
    """A setting that a built-in learner lets a schedule move: its value, and its valid range."""

    value: float | None  # None if only the user knows it
    low: float = 0.0
    high: float = 1.0

    def around(self, value: float) -> Reward:
        """Return the range in which to search from a plain number."""
        if self.high > 1:
            return Reward(value, value / 4, min(4 * value, self.high), log=value > 0)
        if value in (0, 1):
            return Reward(value, max(value - OFF_THE_EDGE, 0), min(value + OFF_THE_EDGE, 1))
        return Reward(value)


def chosen(
    settings: Mapping[str, Reward], offers: Mapping[str, SettingSpec], given: SettingsLike
) -> dict[str, Reward]:
    """Return a task's settings under a user's choice, in an order that the choice leaves alone."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ValueError(f"settings must be a list of names, or map names to values, not {given!r}")
    values = given if isinstance(given, Mapping) else dict.fromkeys(map(str, given))
    known, found = list(dict.fromkeys([*offers, *settings])), dict(settings)
    for name, value in values.items():
        if not known:
            raise ValueError(f"there is no setting {name!r}: give the Task its settings=...")
        offer = offers.get(_checks.choice("setting", name, known))
        if name not in found:
            found[name] = as_setting(name, offers[name].value if value is None else value, offer)
        elif value is not None:
            if not isinstance(value, Reward):
                _checks.finite(f"the setting {name}", value, *_limits(found[name], None))
            found[name] = as_setting(name, moved(name, found[name], value), offer)
    return {name: found[name] for name in known if name in found}


def as_setting(name: str, given: object, offer: SettingSpec | None = None) -> Reward:
    """Check a setting, against what its learner offers if that is known."""
    if given is None:
        raise ValueError(f"the setting {name} needs its hand-tuned value")
    setting = as_reward(name, given, "setting")
    if offer:
        for value in (setting.value, setting.low, setting.high):
            if value is not None:
                _checks.finite(f"the setting {name}", value, offer.low, offer.high)
        if setting.low is None:
            setting = as_reward(name, offer.around(setting.value), "setting")
    elif setting.low is None and setting.value in (0, 1):
        raise ValueError(
            f"the setting {name} is a plain {setting.value:g}, which may be the end of its valid "
            f"range. Say where it may go: Reward({setting.value:g}, low=..., high=...)"
        )
    return structs.replace(setting, is_setting=True)


def check_schedule(
    settings: Mapping[str, Reward], offers: Mapping[str, SettingSpec], schedule: Schedule
) -> None:
    """Refuse a schedule that could take a setting out of its valid range."""
    rows = schedule.extremes()
    for name, setting in settings.items():
        low, high = _limits(setting, offers.get(name))
        for row in rows:
            _checks.finite(f"the schedule's setting {name}", row[name], low, high)


def _limits(setting: Reward, offer: SettingSpec | None) -> tuple[float, float]:
    """Return the least and the most that any schedule may give a setting."""
    if offer:
        return offer.low, offer.high
    if setting.low is not None and setting.high is not None:
        return setting.low, setting.high
    if setting.is_share:
        return 0.0, 1.0
    return (0.0, MAX_SIZE) if setting.value > 0 else (-MAX_SIZE, 0.0)
