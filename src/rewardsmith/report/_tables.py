"""The data behind each chart, as flat rows that ``pandas.DataFrame`` takes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, TypeAlias

import numpy as np

from rewardsmith.envs import BUILT_IN
from rewardsmith.evidence import ALPHA, Interval, Pairs, mean_interval, share_interval
from rewardsmith.runs import Result
from rewardsmith.search import MetaGenStats
from rewardsmith.tasks import TaskSpec, TrialResult

Row: TypeAlias = dict[str, Any]

SIDES = "controller", "baseline"
MAX_POINTS = 200  # on a curve: a longer training is sampled evenly
SPREAD = 0.1, 0.5, 0.9


def make_tables(stats: Sequence[MetaGenStats], result: Result | None) -> dict[str, list[Row]]:
    """Return every table. All but the search's are empty until there is a result."""
    makers = learning, clears, differences, schedule
    tables = {make.__name__: list(make(result)) if result else [] for make in makers}
    return tables | {"search": list(search(stats))}


def sides(result: Result) -> dict[str, list[TrialResult]]:
    return dict(zip(SIDES, (result.sides.controller, result.sides.baseline), strict=True))


def pairs(result: Result) -> Pairs:
    sign = 1 if result.settings.task.direction == "max" else -1
    return Pairs(result.sides.controller, result.sides.baseline, sign)


def learning(result: Result) -> Iterator[Row]:
    """The mean score by generation, with its 95% interval if the run has a test."""
    for side, trainings in sides(result).items():
        curves = [_curve(each, result.settings.task) for each in trainings]
        measured = {at for curve in curves for at, score in enumerate(curve) if score is not None}
        for at in _sample(measured):
            reached = (curve[at] for curve in curves if at < len(curve))
            scores = [score for score in reached if score is not None]
            has_band = result.verdict is not None and len(scores) > 1
            yield {
                "side": side,
                "generation": at,
                "mean": fmean(scores),
                **_ends(mean_interval(scores, ALPHA) if has_band else None),
                "seeds": len(scores),
            }


def clears(result: Result) -> Iterator[Row]:
    """The share of the test's trainings that have had a clear by each generation."""
    test = pairs(result)
    if result.verdict is None or test.clears is None:
        return
    for side, trainings in sides(result).items():
        firsts = [first for each in trainings if (first := each.first_clear) is not None]
        for at in _sample(range(result.settings.task.generations)):
            share = share_interval(sum(first <= at for first in firsts), len(test), ALPHA)
            yield {"side": side, "generation": at, "share": share.estimate, **_ends(share)}


def differences(result: Result) -> Iterator[Row]:
    """Each test seed's objectives, as the verdict counted them, and the controller's margin."""
    if result.verdict is None:
        return
    test = pairs(result)
    for row in zip(result.sides.seeds, *test.objectives, test.margins, strict=True):
        yield dict(zip(("seed", *SIDES, "margin"), row, strict=True))


def schedule(result: Result) -> Iterator[Row]:
    """Each reward from each refresh on: its median over the seeds, and the middle 80% of them."""
    applied = defaultdict(list)
    for training in result.sides.controller:
        for generation, values in training.rewards:
            applied[generation].append(values)
    spreads = {at: np.quantile(applied[at], SPREAD, axis=0) for at in _sample(applied)}
    for index, (name, reward) in enumerate(result.settings.task.rewards.items()):
        for at, spread in spreads.items():
            low, median, high = spread[:, index].tolist()
            yield {
                "reward": name,
                "generation": at,
                "median": median,
                "low": low,
                "high": high,
                "hand_tuned": reward.value,
                "average": result.constants[name],
            }


def search(stats: Sequence[MetaGenStats]) -> Iterator[Row]:
    for each in stats:
        yield {
            "meta_gen": each.meta_gen,
            "best": each.best_fitness,
            "mean": each.mean_fitness,
            "baseline": each.baseline_fitness,
        }


def _curve(training: TrialResult, spec: TaskSpec) -> Sequence[float | None]:
    """Return the scores as the objective reads them."""
    return (
        BUILT_IN[spec.kind].kind.curve(training.scores)
        if spec.kind in BUILT_IN
        else training.scores
    )


def _sample(generations: Iterable[int]) -> list[int]:
    ordered = sorted(generations)
    picks = np.linspace(0, len(ordered) - 1, min(len(ordered), MAX_POINTS)).round()
    return [ordered[int(pick)] for pick in picks]


def _ends(interval: Interval | None) -> Row:
    return {"low": interval and interval.low, "high": interval and interval.high}
