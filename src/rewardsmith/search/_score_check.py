"""Catching a score that is the shaped return, which rises with the rewards and not with skill.

Scaling all rewards together leaves the best policy as it is, so a true score stays about the same.
The shaped return scales with them, and so do its differences from seed to seed.
"""

from collections.abc import Iterator, Sequence
from statistics import median_low
from typing import NamedTuple

from rewardsmith.evidence import level_follows, noise_follows
from rewardsmith.execution import BASELINE, Job
from rewardsmith.schedules import Constants, Reward, Schedule
from rewardsmith.tasks import BaseTask, TrialResult

from ._context import Context, Step

PROBE = -2  # the candidate number of the scaled rewards
FACTORS = 4.0, 0.25
LEAST_FACTOR = 1.4  # or its inverse, below which noise would hide the answer
MORE_SEEDS = 3  # that must all agree before a run is refused
TOO_SMALL = " The budget was too small to be sure."


class Probe(NamedTuple):
    """The hand-tuned rewards, scaled together as far as their ranges allow."""

    schedule: Constants
    factor: float

    def job(self, seed: int) -> Job:
        return Job("pilot", BASELINE if self.factor == 1 else PROBE, self.schedule, seed)


def probes_of(task: BaseTask) -> list[Probe]:
    """Return the probes that a task's score needs and its ranges allow: at most two."""
    scaled = {name: x for name, x in task.rewards.items() if x.value and not x.is_setting}
    probes = []
    for wanted in FACTORS if task.checks_score and scaled else ():
        reached = [_scaled(each, wanted) / each.value for each in scaled.values()]
        common = min(reached, key=_distance)
        factor = common if _distance(common) >= LEAST_FACTOR else wanted
        values = {name: _scaled(each, factor) for name, each in scaled.items()}
        usual = median_low(values[name] / each.value for name, each in scaled.items())
        if _distance(usual) >= LEAST_FACTOR:
            probes.append(Probe(Constants(task.hand_tuned | values), usual))
    return probes


def check_score(
    context: Context,
    more_seeds: Iterator[int],
    seed: int,
    baseline: TrialResult,
    probed: TrialResult,
    limit: int | None = None,
) -> Step[None]:
    """Take the baseline and the first probe on a seed, and train more only while they look guilty.

    Args:
        limit: The run's count of trainings that this may not pass.

    Raises:
        ValueError: The score is the shaped return.
    """
    first, *others = probes_of(context.task)
    if not level_follows(baseline.scores, probed.scores, first.factor):
        return
    second = others[0] if others else Probe(context.task.baseline, 1.0)
    factor, curves = first.factor / second.factor, [(baseline.scores, probed.scores)]
    rounds = [[second.job(seed)] for _ in others]
    rounds += [
        [second.job(x), first.job(x)] for x, _ in zip(more_seeds, range(MORE_SEEDS), strict=False)
    ]
    for jobs in rounds:
        if limit is not None and context.n_trainings + len(jobs) > limit:
            raise ValueError(_message("all rewards", first.factor, "may be") + TOO_SMALL)
        results = [each.scores for each in (yield from context.train(jobs))]
        if len(jobs) == 1:
            curves = [(results[0], probed.scores)]
            agrees = level_follows(baseline.scores, results[0], second.factor)
        else:
            curves.append((results[0], results[1]))
            agrees = level_follows(*curves[-1], factor)
        if not agrees:
            return
    before, after = zip(*curves, strict=True)
    if noise_follows(before, after, factor):
        raise ValueError(_message("all rewards", first.factor, "is"))


def check_test(
    task: BaseTask, edit: Schedule, baseline: Sequence[TrialResult], answer: Sequence[TrialResult]
) -> None:
    """Look for the same signs in a test itself, which has left no training for a probe."""
    before, after = ([each.scores for each in side] for side in (baseline, answer))
    for name, value in edit.extremes()[0].items() if edit.is_constant else ():
        reward = task.rewards[name]
        factor = value / reward.value if reward.value and not reward.is_setting else 0
        if (
            factor > 0
            and factor != 1
            and all(level_follows(*pair, factor) for pair in zip(before, after, strict=True))
            and noise_follows(before, after, factor)
        ):
            raise ValueError(_message(name, factor, "may be") + TOO_SMALL)


def _message(scaled: str, factor: float, verb: str) -> str:
    return (
        f"the score {verb} the shaped return: multiplying {scaled} by {factor:.3g} does "
        "the same to the score, so larger rewards would seem better whatever the agent does. "
        "Report what you really want, in its own units, such as metres walked or games won, and "
        "start a new run. If the score truly is that, give the task check_score=False."
    )


def _scaled(reward: Reward, factor: float) -> float:
    low, high = sorted((reward.at(-1), reward.at(1)))
    return min(max(reward.value * factor, low), high)


def _distance(factor: float) -> float:
    return max(factor, 1 / factor)
