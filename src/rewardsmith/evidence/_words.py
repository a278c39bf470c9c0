"""Numbers as they appear in sentences."""

from ._intervals import Interval


def number(value: float, sign: str = "") -> str:
    """Write a number of any scale to about four digits. ``sign="+"`` always shows the sign."""
    return f"{value + 0.0:{sign},.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:{sign}.4g}"


def rough(value: float) -> str:
    """Write an estimate to three digits."""
    return number(float(f"{value:.3g}"))


def span(margin: Interval) -> str:
    estimate, low, high = (number(each, "+") for each in (margin.estimate, margin.low, margin.high))
    return f"{estimate} ({low} to {high})"
