"""Picking one of a search's finalists, on seeds that the search never saw."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from rewardsmith.evidence import n_failures, objectives
from rewardsmith.execution import Job
from rewardsmith.schedules import Schedule, rewards_at
from rewardsmith.tasks import BaseTask, TrialResult

from ._base import Search
from ._context import Step, by_candidate
from ._plan import Plan


class Answer(NamedTuple):
    """A schedule to test, and the trainings on which it was picked."""

    candidate: int
    schedule: Schedule
    results: Sequence[TrialResult]


def validate(
    search: Search, plan: Plan, seeds: Iterator[int], standing: Mapping[int, Schedule]
) -> Step[Answer]:
    """Return the finalist that does best. The answer that is ``standing`` is one of them."""
    context, task = search.context, search.task
    if plan.is_smoke:
        assert search.incumbent is not None
        candidate, schedule, *_, results = search.incumbent
        return Answer(candidate, schedule, results)
    finalists = dict(standing)
    for candidate, schedule in search.finalists():
        finalists[candidate] = schedule
        if len(finalists) == plan.finalists:
            break
    jobs = context.interleave(
        [
            [Job("validation", *each, seed) for each in finalists.items()]
            for seed in islice(seeds, plan.validation_seeds)
        ]
    )
    done = by_candidate(jobs, (yield from context.train(jobs)))
    scores = dict(zip(done, objectives(list(done.values()), task.sign), strict=True))
    best = min(finalists, key=lambda x: (n_failures(done[x]), -task.sign * fmean(scores[x])))
    return Answer(best, finalists[best], done[best])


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
    return rewards_at(rewards, [fmean(each) for each in zip(*means, strict=True)])
