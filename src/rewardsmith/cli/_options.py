"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from rewardsmith.trial import BaseTask

TaskName = Annotated[
    str,
    Option(
        "--task",
        metavar="NAME",
        help="skyline, shaping-grid, hungry-thirsty, or FILE.py:NAME for a Task of your own.",
    ),
]
LevelName = Annotated[
    list[str] | None,
    Option(
        "--level",
        metavar="LEVEL",
        help="district01 (the default), district02, district03, a file, or the family "
        "generated[:DIFFICULTY[:LENGTH]]. If repeated, each seed draws one.",
    ),
]
Skill = Annotated[
    str | None, Option("--skill", metavar="NAME", help="expert (the default), skilled or novice.")
]
Rewards = Annotated[
    list[str] | None,
    Option("--reward", metavar="NAME=VALUE", help="Replace a hand-tuned value. May be repeated."),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--setting",
        metavar="NAME[=VALUE]",
        help="Let the schedule set one of the learner's settings too, from this hand-tuned value "
        "or its own. May be repeated.",
    ),
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Workers = Annotated[
    int | None,
    Option(
        metavar="N", help="Trainings at once.  [default: one for each core, or 1 for Python code]"
    ),
]
Device = Annotated[
    str, Option(metavar="NAME", help="cpu, or cuda for a GPU. The result is the same.")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Train on a Ray cluster: HOST:PORT, or auto.")
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
RunFolder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]


def parse_rewards(pairs: Iterable[str], kind: str = "reward") -> dict[str, float]:
    rewards = {}
    for pair in pairs:
        name, _, value = map(str.strip, pair.rpartition("="))
        if not name:
            raise ValueError(f"a {kind} is given as NAME=VALUE, not {pair!r}")
        if name in rewards:
            raise ValueError(f"the {kind} {name} is given twice")
        try:
            rewards[name] = float(value)
        except ValueError:
            raise ValueError(f"the {kind} {name} must be a number, not {value!r}") from None
    return rewards


def with_typed(
    task: "BaseTask", rewards: list[str] | None, settings: list[str] | None
) -> "BaseTask":
    """Return a task under ``--reward`` and ``--setting``."""
    values = parse_rewards((each for each in settings or () if "=" in each), "setting")
    names = dict.fromkeys(each.strip() for each in settings or () if "=" not in each)
    return task.with_rewards(parse_rewards(rewards or ())).with_settings({**names, **values})


def make_task(
    name: str, rewards: list[str] | None, settings: list[str] | None = None, **options: Any
) -> "BaseTask":
    from rewardsmith.tasks import find_task

    return with_typed(find_task(name, **options), rewards, settings)


def print_json(result: object) -> None:
    import msgspec

    print(msgspec.json.encode(result, enc_hook=str).decode())
