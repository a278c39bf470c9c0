"""The data behind each chart, as flat rows that ``pandas.DataFrame`` takes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np

from rewardsmith.envs import BUILT_IN
from rewardsmith.evidence import ALPHA, Interval, mean_interval, share_interval
from rewardsmith.runs import Brief, Diagnosis, Result, evenly
from rewardsmith.search import MetaGenStats
from rewardsmith.tasks import TaskSpec, TrialResult

from ._effects import Effect

type Row = dict[str, Any]
type Points = Iterable[tuple[int, float | None]]  # by generation

SIDES = "controller", "baseline"
MAX_POINTS = 200  # on a curve: a longer training is sampled evenly
MAX_TRAININGS = 1000  # as points
SPREAD = 0.1, 0.5, 0.9


def make_tables(stats: Sequence[MetaGenStats], result: Result | None) -> dict[str, list[Row]]:
    """Return the search's table, and those of the test, which are empty until there is one."""
    makers = learning, guards, clears, differences, schedule
    has_sides = result and result.sides.seeds
    tables = {x.__name__: list(x(result)) if result and has_sides else [] for x in makers}
    return tables | {"search": list(search(stats))}


def sides(result: Result) -> dict[str, list[TrialResult]]:
    return dict(zip(SIDES, (result.sides.controller, result.sides.baseline), strict=True))


def learning(result: Result) -> Iterator[Row]:
    """The mean score by generation, with its 95% interval if the run has a test."""
    return _mean_curves(result, lambda each: enumerate(_curve(each, result.settings.task)))


def guards(result: Result) -> Iterator[Row]:
    """The same for the metric of each guard."""
    for name in result.settings.task.guards:
        yield from ({"guard": name} | x for x in _mean_curves(result, partial(_metric, name)))


def _metric(name: str, training: TrialResult) -> Points:
    return ((at, numbers.get(name)) for at, numbers in training.metrics)


def _mean_curves(result: Result, points: Callable[[TrialResult], Points]) -> Iterator[Row]:
    for side, trainings in sides(result).items():
        measured = defaultdict(list)
        for at, value in chain.from_iterable(map(points, trainings)):
            if value is not None:
                measured[at].append(value)
        for at in _sample(measured):
            has_band = result.verdict is not None and len(values := measured[at]) > 1
            yield {
                "side": side,
                "generation": at,
                "mean": fmean(measured[at]),
                **_ends(mean_interval(values, ALPHA) if has_band else None),
                "seeds": len(measured[at]),
            }


def clears(result: Result) -> Iterator[Row]:
    """The share of the test's trainings that have had a clear by each generation."""
    test = result.pairs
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
    test = result.pairs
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


def trainings(briefs: Mapping[int, Brief], spec: TaskSpec) -> Iterator[Row]:
    """Each training's objective, and the best so far, which no pilot's scaled rewards may hold."""
    better, best = max if spec.direction == "max" else min, None
    shown = set(evenly(list(briefs), MAX_TRAININGS))
    for number, each in briefs.items():
        objective = each.training.objective
        if objective is not None and each.candidate >= 0:
            best = objective if best is None else better(best, objective)
        if number in shown:
            row = {"training": number, "phase": each.phase, "candidate": each.candidate}
            yield row | {"seed": each.seed, "objective": objective, "best": best}


def importance(effects: Sequence[Effect]) -> Iterator[Row]:
    names = "reward", "status", "size", "low", "high", "best", "is_a_gain", "is_at_edge"
    return ({name: getattr(each, name) for name in names} for each in effects)


def response(effects: Sequence[Effect], spec: TaskSpec) -> Iterator[Row]:
    """The estimated objective along each reward's range."""
    for each in effects:
        for place, (mean, low, high) in zip(
            each.places.tolist(), each.curve.T.tolist(), strict=True
        ):
            value = spec.rewards[each.reward].at(place)
            yield {"reward": each.reward, "value": value, "mean": mean, "low": low, "high": high}


def shares(diagnosis: Diagnosis) -> Iterator[Row]:
    for name, term in diagnosis.terms.items():
        for at, share in zip(diagnosis.generations, term.shares, strict=True):
            yield {"reward": name, "generation": at, "share": share}


def _curve(training: TrialResult, spec: TaskSpec) -> Sequence[float | None]:
    """Return the scores as the objective reads them."""
    return (
        BUILT_IN[spec.kind].kind.curve(training.scores)
        if spec.kind in BUILT_IN
        else training.scores
    )


def _sample(generations: Iterable[int]) -> list[int]:
    return evenly(sorted(generations), MAX_POINTS)


def _ends(interval: Interval | None) -> Row:
    return {"low": interval and interval.low, "high": interval and interval.high}
