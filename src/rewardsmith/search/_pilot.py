"""A run's first trainings: they check the learner, and find the scale of its scores."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from rewardsmith.evidence import PINNED_SEED, repeats_its_noise
from rewardsmith.execution import BASELINE, Job
from rewardsmith.schedules import Program, Scale, Schedule, Table
from rewardsmith.tasks import BaseTask, Stream, TrialResult, seeds_from

from ._context import Context, Step
from ._plan import Plan
from ._score_check import check_score, probes_of

PILOT = "pilot"
PILOT_KEY = 0x9110
SECOND_SEED_BUDGET = 30  # with fewer to find an answer, a pinned seed is left to the test to catch
DEVIATIONS_AT_FULL_SCALE = 3


class Pilot(NamedTuple):
    """The scale of the scores, and the trainings that found it."""

    scale: Scale
    jobs: Sequence[Job] = ()
    results: Sequence[TrialResult] = ()

    @property
    def read_once(self) -> bool:
        """Whether the learner cannot follow a schedule."""
        return any(each.read_once for each in self.results)


def n_pilots(task: BaseTask, budget: int, needs_scale: bool) -> int:
    """Return the pilot's share of the trainings that find an answer."""
    n_checks = task.needs_seed_check + bool(probes_of(task))
    if needs_scale and task.scale(0) is None:
        return min(max(budget // 50, 3, 2 + n_checks), 24)
    return n_checks and n_checks + (1 if budget < SECOND_SEED_BUDGET else 2)


def run_pilot(
    context: Context,
    plan: Plan,
    with_refreshes: bool,
    opening: Iterator[Schedule],
    with_samples: bool = False,
) -> Step[Pilot]:
    """Train the baseline, once again on its first seed, and with all its rewards scaled.

    Args:
        with_refreshes: Set the same rewards anew in each period, to see if the learner reads them.
        opening: Candidates that take any of its trainings beyond a second seed.
        with_samples: Have the baseline keep a sample of its signals.

    Raises:
        ValueError: The learner pins its seed, its score is the shaped return, or none is finite.
    """
    task = context.task
    own_scale = task.scale(context.seed)
    if not plan.pilot_seeds:
        return Pilot(own_scale or Scale(0, task.sign))
    probes = [] if plan.is_smoke else probes_of(task)
    stream = seeds_from(Stream.SEARCH, context.seed, PILOT_KEY)
    n_free = plan.pilot_seeds - task.needs_seed_check - len(probes[:1])
    candidates = list(islice(opening, max(n_free - 2, 0)))
    seeds = list(islice(stream, n_free - len(candidates)))
    repeat = seeds[:1] if task.needs_seed_check else []
    refreshed = Table(dict.fromkeys((0, task.period), task.hand_tuned))
    baseline: Schedule = refreshed if with_refreshes else task.baseline
    if with_samples:
        baseline = Program("0", values=task.hand_tuned, is_sampled=True)
    jobs = [Job(PILOT, BASELINE, baseline, seed) for seed in seeds + repeat]
    jobs += [probe.job(seeds[0]) for probe in probes[:1]]
    n_checked = len(jobs)
    jobs += [Job(PILOT, context.propose(each), each, seeds[0]) for each in candidates]
    results = yield from context.train(jobs)

    if not any(score is not None for each in results for score in each.scores):
        raise ValueError("the hand-tuned rewards gave no finite score in any pilot training")
    if not plan.is_smoke and repeats_its_noise([each.scores for each in results[: len(seeds)]]):
        raise ValueError(PINNED_SEED)
    if probes:
        yield from check_score(context, stream, seeds[0], results[0], results[n_checked - 1])
    return Pilot(own_scale or _scale_of(results[: len(seeds + repeat)], task.sign), jobs, results)


def ignored_seed(pilots: Iterable[tuple[int, int, TrialResult]]) -> bool:
    """Take each pilot's candidate, seed and result, and say whether a repeat scored differently."""
    first: dict[int, TrialResult] = {}
    return any(
        first.setdefault(seed, result).scores != result.scores
        for candidate, seed, result in pilots
        if candidate == BASELINE and not (result.timed_out or result.error)
    )


def _scale_of(results: Sequence[TrialResult], sign: int) -> Scale:
    scores = [score for each in results for score in each.scores if score is not None] or [0.0]
    centre = fmean(scores)
    if min(scores) == max(scores):
        return Scale(scores[0], sign * (abs(scores[0]) or 1.0))
    unit = max(scores) - min(scores)  # keeps the squares within range
    deviations = [(score - centre) / unit for score in scores]
    spread = unit * math.sqrt(fmean([each * each for each in deviations]))
    return Scale(centre, sign * DEVIATIONS_AT_FULL_SCALE * spread)
