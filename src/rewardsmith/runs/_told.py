"""What a user tells a study of one training, as curves."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from rewardsmith import _checks
from rewardsmith.tasks import Curve, Curves

type Numbers = float | Iterable[float | None]
type Named = Mapping[str, Numbers] | Sequence[Mapping[str, float]]


def curves_of(
    scores: Numbers, terms: Named, metrics: Named, rewards: Collection[str], generations: int
) -> Curves:
    """Spread each series evenly over the generations."""

    def named(kind: str, given: Named) -> dict[str, list[float | None]]:
        if isinstance(given, Sequence) and all(isinstance(row, Mapping) for row in given):
            names = dict.fromkeys(name for row in given for name in row)
            given = {name: [row.get(name) for row in given] for name in names}
        if not isinstance(given, Mapping):
            raise ValueError(f"{kind} must map names to numbers, not {_checks.brief(given)}")
        return {
            name: _spread(f"{kind}[{name!r}]", each, generations) for name, each in given.items()
        }

    curves = Curves(
        _spread("scores", scores, generations), named("terms", terms), named("metrics", metrics)
    )
    if all(each is None for each in curves.scores):
        raise ValueError("scores has no number. If the training failed, tell it as failed")
    if curves.terms and curves.terms.keys().isdisjoint(rewards):
        raise _checks.unknown("reward among the terms", next(iter(curves.terms)), rewards)
    return curves


def _spread(name: str, given: Any, generations: int) -> list[float | None]:
    curve, places = Curve(), Curve()
    try:
        if isinstance(given, str | bytes | Mapping | set):
            raise TypeError
        is_series = isinstance(given, Iterable) and getattr(given, "ndim", 1) != 0
        for step, value in enumerate(given if is_series else [given]):
            places.add(step, 0.0)
            if value is not None:
                curve.add(step, float(value) if math.isfinite(value) else math.nan)
    except TypeError, ValueError, OverflowError:
        raise ValueError(
            f"{name} must be a number or a list of numbers, not {_checks.brief(given)}"
        ) from None
    return curve.by_generation(generations, places)
