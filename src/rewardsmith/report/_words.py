"""What a run's numbers are called, and its verdict as a sentence."""

from rewardsmith.evidence import number
from rewardsmith.learners.skyline import LevelPool
from rewardsmith.runs import Result
from rewardsmith.trial import TaskSpec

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
SCORES = {
    "hungry-thirsty": "Steps not hungry in a generation",
    "shaping-grid": "Mean steps to the goal",
}


def is_skyline(spec: TaskSpec) -> bool:
    """Whether the task is Skyline Run, on whichever NEAT."""
    return spec.kind.startswith("skyline")


def level_name(spec: TaskSpec) -> str:
    return LevelPool.from_options(spec.options).name


def task_name(spec: TaskSpec) -> str:
    if is_skyline(spec):
        return f"Skyline Run, {level_name(spec)}"
    return str(spec.options.get("train", spec.kind))


def score_name(spec: TaskSpec) -> str:
    if is_skyline(spec):
        return "Furthest distance so far, in pixels"
    better = "higher" if spec.direction == "max" else "lower"
    return f"{SCORES.get(spec.kind, 'The score that the learner reports')}; {better} is better"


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
    answer = "set of constants" if result.settings.search == "constants" else "schedule"
    return {
        "better": f"The evolved {answer} beats the hand-tuned rewards, scoring {scores}.",
        "worse": f"The evolved {answer} loses to the hand-tuned rewards, scoring {scores}.",
        "inconclusive": f"The test cannot tell the evolved {answer} from the hand-tuned rewards.",
    }[verdict.outcome]
