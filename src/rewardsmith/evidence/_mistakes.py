"""Signs, in a learner's scores, of the two mistakes that would make any verdict false."""

import math
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

from ._pairs import Curve, Scored

PINNED_SEED = (
    "The learner gave exactly the same scores on different seeds, so all its trainings are one "
    "sample, and any difference may be luck. Seed all of its randomness with the seed that it is "
    "given, and do so again after loading a model: Stable-Baselines3's load() restores the old one."
)
POWER_TOLERANCE = 0.5  # a score is proportional to the rewards if it follows a power of 1 ± this
FLOOR_DIGITS = 2  # a score's floor or ceiling is a round number, such as 0, 1 or -200


def is_one_sample(sides: Sequence[Sequence[Scored]]) -> bool:
    """Whether each side gave one result on all its seeds, unless they lie on floor and ceiling."""
    if any(each.scores != side[0].scores for side in sides for each in side):
        return False
    levels = [set(_measured(side[0].scores)) for side in sides]
    is_round = any(float(f"{x:.{FLOOR_DIGITS}g}") == x for each in levels for x in each)
    return not (is_round and all(len(each) <= 1 for each in levels))


def repeats_its_noise(curves: Sequence[Curve]) -> bool:
    """Whether trainings on different seeds all went up and down in exactly the same way."""
    if len(curves) < 2 or any(each != curves[0] for each in curves):
        return False
    rises = [b > a for a, b in pairwise(_measured(curves[0])) if a != b]
    return sum(a != b for a, b in pairwise(rises)) >= 2


def level_follows(before: Curve, after: Curve, factor: float) -> bool:
    """Whether a training's scores grew about as its rewards did, by ``factor``."""
    pairs = [(a, b) for a, b in zip(before, after, strict=True) if a is not None and b is not None]
    agreement = sum((a > 0) == (b > 0) for a, b in pairs if a and b)
    if 2 * agreement <= len(pairs):
        return False
    old, new = (fmean(map(abs, each)) for each in zip(*pairs, strict=True))
    return abs(_power(old, new, factor) - 1) <= POWER_TOLERANCE


def noise_follows(before: Sequence[Curve], after: Sequence[Curve], factor: float) -> bool:
    """Whether the differences between seeds grew as the rewards did. A true gain leaves them."""
    spreads = [_spread(before), _spread(after)]
    return all(spreads) and _power(spreads[0], spreads[1], factor) >= 1 - POWER_TOLERANCE


def _power(before: float, after: float, factor: float) -> float:
    return (math.log(after) - math.log(before)) / math.log(factor)


def _spread(curves: Sequence[Curve]) -> float:
    generations = filter(None, map(_measured, zip(*curves, strict=True)))
    return math.fsum(max(each) - min(each) for each in generations)


def _measured(curve: Curve) -> list[float]:
    return [score for score in curve if score is not None]
