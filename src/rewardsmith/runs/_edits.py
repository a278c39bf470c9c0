"""A result's edit in words, and in a form to paste."""

import json
import re
import shlex
from collections.abc import Mapping

from rewardsmith.envs import BUILT_IN, EXTERNAL, restore_task
from rewardsmith.schedules import Reward
from rewardsmith.tasks import TaskSpec
from rewardsmith.tasks.command import CommandTask

MAX_NAMED = 5  # in a sentence
EDGE = 0.85  # of the way to the end of a range


def changes_in(spec: TaskSpec, values: Mapping[str, float]) -> dict[str, float]:
    """Return the values that are not the hand-tuned ones, the furthest moved first."""
    changed = [name for name, value in values.items() if value != spec.rewards[name].value]
    changed.sort(key=lambda name: -abs(spec.rewards[name].answer_for(values[name])))
    return {name: values[name] for name in changed}


def in_words(spec: TaskSpec, changes: Mapping[str, float]) -> str:
    """Return such a phrase as "lower death_penalty from 100 to 20 (0.2×), and leave the rest"."""
    parts = [_change(name, spec.rewards[name], x) for name, x in list(changes.items())[:MAX_NAMED]]
    if len(changes) > MAX_NAMED:
        parts.append(f"change {len(changes) - MAX_NAMED} more")
    if len(changes) < len(spec.rewards):
        parts.append("leave the rest")
    return ", and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def to_paste(spec: TaskSpec, edits: Mapping[str, float]) -> dict[str, str]:
    """Return the edits as that kind of task takes them, under the name of each form."""
    kinds: dict[str, dict[str, float]] = {}
    for name, value in edits.items():
        kinds.setdefault("settings" if spec.rewards[name].is_setting else "rewards", {})[name] = (
            value
        )
    if spec.kind in EXTERNAL and isinstance(task := restore_task(spec), CommandTask):
        return {"Arguments": shlex.join(task.as_arguments(edits)), "TOML": _toml(kinds)}
    if spec.kind in BUILT_IN:
        flags = [
            f"--{kind[:-1]} {name}={_digits(x)}"
            for kind in kinds
            for name, x in kinds[kind].items()
        ]
        return {"Arguments": " ".join(flags), "TOML": _toml(kinds)}
    lines = (f"{kind} |= {json.dumps(own, ensure_ascii=False)}" for kind, own in kinds.items())
    return {"Python": "\n".join(lines)}


def at_an_edge(spec: TaskSpec, changes: Mapping[str, float]) -> list[str]:
    """Return those that lie near an end of their range, so that a wider one may gain more."""
    return [x for x, value in changes.items() if abs(spec.rewards[x].answer_for(value)) > EDGE]


def _change(name: str, reward: Reward, value: float) -> str:
    old = reward.value
    if old * value <= 0:
        return f"change {name} from {_digits(old)} to {_digits(value)}"
    verb = ("raise", "lower")[value < old] if old > 0 else ("weaken", "strengthen")[value < old]
    return f"{verb} {name} from {_digits(old)} to {_digits(value)} ({value / old:.3g}×)"


def _digits(value: float) -> str:
    return repr(value).removesuffix(".0")


def _toml(kinds: Mapping[str, Mapping[str, float]]) -> str:
    def key(name: str) -> str:
        return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name)

    tables = (
        [f"[{kind}]", *(f"{key(x)} = {own[x]!r}" for x in own)] for kind, own in kinds.items()
    )
    return "\n".join(line for table in tables for line in table)
