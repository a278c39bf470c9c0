"""Ways to turn a training's scores into its objective. None is a score that was not measured."""

import math
from collections.abc import Callable, Sequence

type Objective = Callable[[Sequence[float | None]], float]


def late_mean(scores: Sequence[float | None]) -> float:
    """Return the mean with weights 1, 2, 3... by generation."""
    measured = [(weight, score) for weight, score in enumerate(scores, 1) if score is not None]
    total = sum(weight for weight, _ in measured)
    return math.fsum(weight * score for weight, score in measured) / total


def final(scores: Sequence[float | None]) -> float:
    return next(score for score in reversed(scores) if score is not None)


OBJECTIVES: dict[str, Objective] = {"late_mean": late_mean, "final": final}
