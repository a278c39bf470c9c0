"""The animation of both sides in the user's environment, which is drawn as a run ends.

A report never runs the user's code, so it can only show what was drawn then.
"""

import logging
from operator import methodcaller
from pathlib import Path

from rewardsmith.execution import BASELINE, call_apart, job_name
from rewardsmith.tasks import BaseTask

from ._folder import TRIALS
from ._reader import Run
from ._result import Result
from ._survey import Survey

MAX_SECONDS = 300


def median_seed(result: Result) -> int:
    """Return the seed with the median margin; of two in the middle, the less flattering."""
    ranked = sorted(zip(result.pairs.margins, result.sides.seeds, strict=True), key=lambda x: x[0])
    return ranked[(len(ranked) - 1) // 2][1]


def replay_file(result: Result) -> Path | None:
    """Return where the animation belongs, if the run has a folder and a test."""
    if not (result.path and result.verdict and result.sides.seeds):
        return None
    return result.path / TRIALS / f"replay-{median_seed(result)}.webp"


def with_replay(run: Run, task: BaseTask) -> Result:
    """Return a run's result, after drawing its animation if the task can and none is there."""
    result = run.result()
    if not (task.renders and (file := replay_file(result))) or file.exists():
        return result
    seed = median_seed(result)
    folders = {
        each.candidate == BASELINE: run.folder / TRIALS / job_name(each.phase, number)
        for number, each in Survey(run).briefs.items()
        if (each.phase, each.seed) == ("test", seed)
    }
    draw = methodcaller("draw_episodes", [folders[False], folders[True]], file.absolute())
    try:
        call_apart(draw, task, MAX_SECONDS)  # a renderer without a display may abort its process
    except (ValueError, OSError) as error:
        logging.getLogger("rewardsmith").warning("The report will have no replay: %s", error)
    return result
