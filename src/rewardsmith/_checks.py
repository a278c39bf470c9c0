"""Checks of users' arguments. An error names the argument, its value and what would work."""

import difflib
import math
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from numbers import Integral, Real

MAX_SHOWN = 80  # characters of a value in a message
WHOLE = int, Integral  # an int is told several times sooner than an Integral

_REPR = reprlib.Repr()
_REPR.maxstring = _REPR.maxother = MAX_SHOWN
_REPR.maxlist = _REPR.maxtuple = 12
_REPR.maxlevel = 2


def brief(value: object) -> str:
    """Return a ``repr`` that is short and quick, however long or deeply nested the value."""
    return _REPR.repr(value)


def unknown(kind: str, name: object, valid: Iterable[str]) -> ValueError:
    """Return the error for a name that is not one of ``valid``, with the nearest that is."""
    names = list(valid)
    typed = name[:MAX_SHOWN] if isinstance(name, str) else brief(name)
    nearest = difflib.get_close_matches(typed.lower(), names, n=1, cutoff=0)
    message = f"unknown {kind} {brief(name)}"
    if nearest:
        message += f"; did you mean {nearest[0]!r}?"
    if 1 < len(names) <= 12:
        message += f" The choices are {', '.join(names)}."
    return ValueError(message)


def choice(kind: str, name: object, valid: Iterable[str]) -> str:
    names = list(valid)
    if not isinstance(name, str) or name not in names:
        raise unknown(kind, name, names)
    return name


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{name} must be True or False, not {brief(value)}")
    return value


def whole(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, WHOLE) or not low <= int(value) <= high:
        raise ValueError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {brief(value)}"
        )
    return int(value)


def finite(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    number = math.nan
    if type(value) is float:
        number = value
    elif isinstance(value, Real) and not isinstance(value, bool):
        with suppress(OverflowError):  # an integer beyond any float
            number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be a finite number, not {brief(value)}")
    if not low <= number <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {brief(value)}")
    return number


def seconds(name: str, value: float | None) -> float | None:
    if value is not None and finite(name, value) <= 0:
        raise ValueError(f"{name} must be a number of seconds above 0, not {value!r}")
    return value


def seed(value: object) -> int:
    return whole("seed", value, 0, 2**63 - 1)


def trial_seed(value: object) -> int:
    return whole("seed", value, 0, 2**31 - 1)
