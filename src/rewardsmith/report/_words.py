"""What a run's numbers are called, and its verdict as a sentence."""

import re
from collections.abc import Sequence

from rewardsmith.envs import BUILT_IN
from rewardsmith.evidence import Guard, number
from rewardsmith.runs import Diagnosis, Entry, Result, changes_in, in_words, mean_rewards, to_paste
from rewardsmith.tasks import TaskSpec

from ._effects import Effect

MAX_NAMED = 4  # in a sentence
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
    return str(spec.options.get("env") or spec.options.get("train", spec.kind))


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
    if not verdict.seeds:
        return "The search found no change worth testing."
    scores = f"{number(verdict.mean)} against {number(verdict.baseline_mean)}"
    if result.settings.task.direction == "min":
        scores += ", where lower is better"
    answer = "edit" if result.controller.is_constant else "new schedule"
    answer = "new term" if result.program else answer
    said = {
        "better": "beats",
        "usually better": "usually beats",
        "usually worse": "usually loses to",
        "worse": "loses to",
    }
    if verdict.outcome not in said:
        return f"The test cannot tell the {answer} from the hand-tuned rewards."
    if verdict.outcome.endswith("better") and not verdict.recommended:
        is_guarded = any(each.is_worse for each in verdict.guards.values())
        fault = "makes a guard worse" if is_guarded else "fails a check"
        return f"The {answer} scores {scores}, but {fault}."
    return f"The {answer} {said[verdict.outcome]} the hand-tuned rewards, scoring {scores}."


def edit(result: Result | None) -> str:
    """Return the recommended edit as a sentence, or nothing."""
    phrase = in_words(result.settings.task, result.edits) if result and result.edits else ""
    return phrase and f"{phrase[0].upper()}{phrase[1:]}."


def pasteable(result: Result | None) -> dict[str, str]:
    return to_paste(result.settings.task, result.edits) if result and result.edits else {}


def tested(result: Result) -> str:
    """Say what an edit that is not recommended was."""
    changes = result.changes
    return f"The edit was to {in_words(result.settings.task, changes)}." if changes else ""


def on_best(spec: TaskSpec, best: Entry) -> str:
    values = mean_rewards(spec, best.training)
    changes = changes_in(spec, {x: spec.rewards[x].rounded(value) for x, value in values.items()})
    if not changes:
        return "The best training so far had the hand-tuned rewards."
    return f"The best training so far tried to {in_words(spec, changes)}."


def guard_status(guard: Guard) -> str:
    if guard.is_worse:
        return "worse"
    return "no worse" if guard.margin.low >= 0 else "not shown worse"


def on_effects(effects: Sequence[Effect]) -> str:
    names = {
        status: [each.reward for each in effects if each.status == status]
        for status in ("matters", "matters little", "cannot tell")
    }
    if not any(each.high for each in effects):
        return "Every training had the same objective, whatever its rewards."
    if not names["matters"]:
        return "These trainings cannot tell which rewards matter. More of them may."
    said = f"The objective depends on {_listed(names['matters'])}."
    if edges := [each.reward for each in effects if each.is_at_edge]:
        said += f" The best value of {_listed(edges)} lies at the edge of its range."
    if little := names["matters little"]:
        said += f" The objective depends little on {_listed(little, 'others')}."
    if unknown := names["cannot tell"]:
        said += f" Of {_listed(unknown, 'others')}, these trainings cannot tell."
    return said


def on_effect(effect: Effect) -> str:
    if effect.status == "cannot tell":
        return "The search's trainings cannot tell whether it matters alone."
    if not (effect.is_a_gain or effect.is_at_edge):
        return "No value is clearly better than the hand-tuned one."
    best = f"Best near {number(float(f'{effect.best:.2g}'))}"
    return best + (", at the edge: a wider range may gain more." if effect.is_at_edge else ".")


def on_diagnosis(diagnosis: Diagnosis) -> str:
    kinds: dict[str, list[str]] = {}
    for each in diagnosis.findings:
        kinds.setdefault(each.reward, []).append(each.kind)
    groups: dict[str, list[str]] = {}
    for name, own in kinds.items():
        groups.setdefault(" and ".join(own), []).append(name)
    sentences = [
        f"The term {names[0]} looks {kind}."
        if len(names) == 1
        else f"{'The terms ' * (len(names) <= MAX_NAMED)}{_listed(names, 'terms')} look {kind}."
        for kind, names in groups.items()
    ]
    return " ".join(sentences) or "No term looks dead, dominant or opposed."


def _listed(names: Sequence[str], noun: str = "rewards") -> str:
    """Name a few, or count them."""
    if len(names) > MAX_NAMED:
        return f"{len(names)} {noun}"
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
