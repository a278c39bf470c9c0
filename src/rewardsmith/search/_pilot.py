"""Finding the scale of a task's scores, so that they may have any sign and size."""

import math
from itertools import islice
from statistics import fmean

from rewardsmith.trial import Lab, Scale, Stream, as_schedule, seeds_from

from ._race import BASELINE

PILOT_KEY = 0x9110
DEVIATIONS_AT_FULL_SCALE = 3


def find_scale(lab: Lab, seed: int, n_seeds: int) -> Scale:
    """Return the task's own scale, or else one from the scores of a few baseline trainings."""
    task = lab.task
    if scale := task.scale(seed):
        return scale
    seeds = list(islice(seeds_from(Stream.SEARCH, seed, PILOT_KEY), n_seeds))
    if task.needs_seed_check:
        seeds[-1] = seeds[0]  # the same training twice shows whether the learner follows its seed
    trainings = lab.cross("pilot", {BASELINE: as_schedule({}, task.hand_tuned)}, seeds)[BASELINE]
    scores = [score for each in trainings for score in each.scores if score is not None]
    if not scores:
        raise ValueError("the hand-tuned rewards gave no finite score in any pilot training")
    centre = fmean(scores)
    if min(scores) == max(scores):
        return Scale(scores[0], task.sign * (abs(scores[0]) or 1.0))
    unit = max(scores) - min(scores)  # keeps the squares within range
    deviations = [(score - centre) / unit for score in scores]
    spread = unit * math.sqrt(fmean([each * each for each in deviations]))
    return Scale(centre, task.sign * DEVIATIONS_AT_FULL_SCALE * spread)
