"""The test of an answer against the baseline, on seeds that played no part in choosing it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import fmean
from typing import NamedTuple

from rewardsmith.evidence import (
    MIN_SEEDS,
    Design,
    Pairs,
    Verdict,
    is_one_sample,
    reach_verdict,
    verdict_without_test,
)
from rewardsmith.execution import BASELINE, Job
from rewardsmith.schedules import Constants
from rewardsmith.tasks import TrialResult

from ._context import Context, Step
from ._plan import Plan
from ._validation import Answer, average

AVERAGE = -1  # the candidate number of a schedule's average
READ_ONCE = (
    "the learner does not read trial.rewards and trial.settings anew in each generation, so it "
    "cannot follow this schedule: let it do so, or use plain numbers"
)


class Tested(NamedTuple):
    """A verdict, and each side's trainings by seed."""

    verdict: Verdict
    seeds: Sequence[int]
    answer: Sequence[TrialResult]
    baseline: Sequence[TrialResult]


def run_test(
    context: Context,
    answer: Answer,
    plan: Plan,
    design: Design,
    seeds: Iterator[int],
    later_seeds: Iterator[int] | None = None,
) -> Step[Tested]:
    """Train both sides afresh and interleaved, a look at a time, until the design says to stop."""
    task, candidate, is_constant = context.task, answer.candidate, answer.schedule.is_constant
    found: dict[tuple[str, int], list[TrialResult]] = defaultdict(list)

    def pair(phase: str, seed: int) -> list[Job]:
        return [
            Job(phase, candidate, answer.schedule, seed),
            Job(phase, BASELINE, task.baseline, seed),
        ]

    def pairs(phase: str) -> Pairs:
        return Pairs(found[phase, candidate], found[phase, BASELINE], task.sign)

    def train(jobs: Sequence[Job]) -> Step[None]:
        for job, result in zip(jobs, (yield from context.train(jobs)), strict=True):
            found[job.phase, job.candidate].append(result)
            if result.read_once and not is_constant:
                raise ValueError(READ_ONCE)

    drawn = list(islice(seeds, design.n_seeds))
    groups = [pair("test", seed) for seed in drawn]
    if plan.control_seeds and not is_constant:
        control = Constants(average(task, answer))
        for group in groups[: plan.control_seeds]:
            group.insert(0, Job("control", AVERAGE, control, group[0].seed))
    later = [pair("persistence", x) for x in islice(later_seeds or (), plan.persistence_seeds)]
    looks = design.looks
    if design.n_seeds < MIN_SEEDS:  # it could look after any pair, so it waits for a full round
        looks = [each for each in looks[:-1] if 2 * each % plan.width < 2] + looks[-1:]
    for start, look in pairwise([0, *looks]):
        jobs = context.interleave(groups[start:look] if start else later + groups[:look])
        # A given schedule has had no pilot, so its first pair shows whether the learner follows it.
        n_early = 0 if start or later_seeds or is_constant or task.is_native else 2
        yield from train(jobs[:n_early])
        yield from train(jobs[n_early:])
        if design.is_over(pairs("test")):
            break

    ours, controls = found["test", candidate], found["control", AVERAGE]
    verdict = reach_verdict(
        pairs("test"),
        design,
        later=pairs("persistence") if later_seeds else None,
        constants=Pairs(ours[: len(controls)], controls, task.sign) if controls[1:] else None,
        mattered_before=context.rewards_mattered,
        guard_signs=task.guard_signs,
    )
    return Tested(verdict, drawn[: len(ours)], ours, found["test", BASELINE])


def without_test(context: Context, design: Design, seeds: Iterator[int]) -> Step[Verdict]:
    """Judge an answer that changes nothing. Two baselines show whether a pinned seed is why."""
    task = context.task
    jobs = [Job("test", BASELINE, task.baseline, seed) for seed in islice(seeds, 2)]
    baselines = yield from context.train(jobs)
    is_pinned = baselines[0].objective is not None and is_one_sample([baselines])
    return verdict_without_test(
        design,
        fmean(context.baseline_objectives or [0]),
        rewards_mattered=context.rewards_mattered,
        seeds_mattered=not is_pinned,
    )
