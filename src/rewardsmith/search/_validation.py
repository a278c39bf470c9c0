"""Picking one of a search's finalists, on seeds that the search never saw."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import fmean, stdev
from typing import NamedTuple

from rewardsmith.evidence import ALPHA, Pairs, check_guards, n_failures
from rewardsmith.execution import BASELINE, Job
from rewardsmith.schedules import Schedule, rewards_at
from rewardsmith.tasks import BaseTask, TrialResult

from ._base import Finalist, Search
from ._context import Results, Step, by_candidate
from ._plan import Plan

# A more complex finalist must lead by so many standard errors, and bring this share of the gain.
CLEAR_LEAD = 1.65
SCHEDULE_LEAD = 2.25  # over constants, which have up to four such rivals
SUPPORTED_LEAD = 1.0  # if the surrogate sees as much by itself, and the two are taken together
WORTHWHILE = 0.1


class Answer(NamedTuple):
    """A schedule to test, and the trainings on which it was picked."""

    candidate: int
    schedule: Schedule
    results: Sequence[TrialResult] = ()


def validate(
    search: Search, plan: Plan, seeds: Iterator[int], standing: Sequence[Finalist]
) -> Step[Answer]:
    """Return the simplest finalist that no other is shown to beat. One may be ``standing``."""
    context, task = search.context, search.task
    if plan.is_smoke:
        assert search.incumbent is not None
        candidate, schedule, *_, results = search.incumbent
        return Answer(candidate, schedule, results)
    if not plan.finalists:
        return Answer(*next(search.finalists())[:2])
    finalists: dict[int, Finalist] = {}
    for finalist in chain(standing, search.finalists()):
        finalists.setdefault(finalist.candidate, finalist)
        if len(finalists) == plan.finalists:
            break
    jobs = context.interleave(
        [
            [Job("validation", x.candidate, x.schedule, seed) for x in finalists.values()]
            for seed in islice(seeds, plan.validation_seeds)
        ]
    )
    done = by_candidate(jobs, (yield from context.train(jobs)))
    best, *others = sorted(finalists.values(), key=lambda each: each.complexity)
    for other in others:
        best = other if _beats(task, other, best, done) else best
    return Answer(best.candidate, best.schedule, done[best.candidate])


def _beats(task: BaseTask, rival: Finalist, best: Finalist, done: Results) -> bool:
    ours, theirs = done[rival.candidate], done[best.candidate]
    if n_failures(ours) != n_failures(theirs):
        return n_failures(ours) < n_failures(theirs)
    pairs = Pairs(ours, theirs, task.sign)
    if any(each.is_worse for each in check_guards(pairs, task.guard_signs, ALPHA).values()):
        return False
    lead = fmean(pairs.margins)
    error = stdev(pairs.margins) / math.sqrt(len(pairs)) if len(pairs) > 2 else math.inf
    adds_time = best.schedule.is_constant and not rival.schedule.is_constant
    needed = (SCHEDULE_LEAD if adds_time else CLEAR_LEAD) * error
    if best.candidate == BASELINE:  # the test has more seeds, so it settles whatever is in doubt
        return lead > -needed
    if rival.complexity == best.complexity:
        return lead > 0
    expected = rival.lead if adds_time and lead <= needed and error else None
    if expected and expected.mean > SUPPORTED_LEAD * expected.error:
        ratio = expected.error / error  # the two estimates are weighted by their precisions
        weight = 1 / (1 + ratio * ratio)
        lead += weight * (expected.mean - lead)
        needed = SUPPORTED_LEAD * expected.error * math.sqrt(weight)
    return lead > max(needed, WORTHWHILE * (best.gain + lead))


def average(task: BaseTask, answer: Answer) -> dict[str, float]:
    """Return what a schedule sets on average, as plain rewards. Constants come back exactly."""
    schedule = answer.schedule
    if schedule.is_constant:
        return dict(schedule.extremes()[0])
    rewards = schedule.rewards or task.rewards
    means = [each.mean_t for each in answer.results if each.mean_t]
    if not means:  # it is fixed in advance
        rows = schedule.by_generation(task.generations)
        means = [[each.answer_for(row[name]) for name, each in rewards.items()] for row in rows]
    return rewards_at(rewards, [min(max(fmean(x), -1), 1) for x in zip(*means, strict=True)])
