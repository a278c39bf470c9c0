"""What a run's numbers are called, and its verdict as a sentence."""

import re

from rewardsmith.envs import BUILT_IN
from rewardsmith.evidence import number
from rewardsmith.runs import Result
from rewardsmith.tasks import TaskSpec

SIGNALS = (  # a controller's first inputs
    "time through training",
    "best score so far",
    "mean score",
    "recent gain",
    "time since a gain",
    "successes",
    "failures",
    "diversity",
)
# The folders of an absolute path, on any system.
FOLDERS = re.compile(r"""(?<![\w.:/\\])(?:~?/|[A-Za-z]:[\\/]|\\\\)(?:[^/\\\n"']*[/\\])+""")


def without_folders(text: object) -> str:
    """A page is for sharing, and a path tells of its owner and their machine."""
    return FOLDERS.sub("…/", str(text))


def task_name(spec: TaskSpec) -> str:
    if spec.kind in BUILT_IN:
        return without_folders(BUILT_IN[spec.kind].kind.title(spec))
    return str(spec.options.get("train", spec.kind))


def score_name(spec: TaskSpec) -> str:
    if spec.kind in BUILT_IN:
        return BUILT_IN[spec.kind].kind.score_name
    better = "higher" if spec.direction == "max" else "lower"
    return f"The score that the learner reports; {better} is better"


def seeds_name(result: Result) -> str:
    if result.verdict is None:
        return "search seeds, not evidence"
    return f"mean of {result.verdict.seeds:,} test seeds, with 95% bands"


def headline(result: Result | None) -> str:
    if result is None:
        return "This run has not finished, so it has no verdict yet."
    if (verdict := result.verdict) is None:
        return "This was a smoke run: it shows that everything works, and proves nothing."
    scores = f"{number(verdict.mean)} against {number(verdict.baseline_mean)}"
    if result.settings.task.direction == "min":
        scores += ", where lower is better"
    answer = "set of constants" if result.controller.is_constant else "schedule"
    said = {
        "better": "beats",
        "usually better": "usually beats",
        "usually worse": "usually loses to",
        "worse": "loses to",
    }
    if verdict.outcome not in said:
        return f"The test cannot tell the new {answer} from the hand-tuned rewards."
    if verdict.outcome.endswith("better") and not verdict.recommended:
        return f"The new {answer} scores {scores}, but fails a check."
    return f"The new {answer} {said[verdict.outcome]} the hand-tuned rewards, scoring {scores}."
