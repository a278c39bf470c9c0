"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from rewardsmith.tasks import BaseTask

TaskName = Annotated[
    str | None,
    Option(
        "--task",
        metavar="NAME",
        help="A study file, FILE.py:NAME for a Task of your own, or skyline, shaping-grid or "
        "hungry-thirsty.  "
        "[default: that of the run which is named, or else skyline]",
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
    Option("--reward", metavar="NAME=VALUE", help="Set a hand-tuned value. May be repeated."),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--setting",
        metavar="NAME[=VALUE]",
        help="Tune one of the learner's settings too, from this hand-tuned value "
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
    str | None,
    Option(metavar="ADDRESS", help="slurm, or a Ray cluster's HOST:PORT, or auto for Ray here."),
]
AcceptEdit = Annotated[
    bool,
    Option("--accept-edit", help="Go on after an edit that leaves earlier scores as they were."),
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


def with_typed(task: BaseTask, rewards: list[str] | None, settings: list[str] | None) -> BaseTask:
    """Return a task under ``--reward`` and ``--setting``."""
    values = parse_rewards((each for each in settings or () if "=" in each), "setting")
    names = dict.fromkeys(each.strip() for each in settings or () if "=" not in each)
    return task.with_rewards(parse_rewards(rewards or ())).with_settings({**names, **values})


def make_task(
    name: str, rewards: list[str] | None, settings: list[str] | None = None, **options: Any
) -> BaseTask:
    from rewardsmith.runs import StudyFile

    study = StudyFile.load(Path(name)) if name.endswith(".toml") else StudyFile(name)
    return with_typed(study.make_task(**options), rewards, settings)


def task_for(
    schedule: Path | None,
    name: str | None,
    rewards: list[str] | None,
    settings: list[str] | None,
    **options: Any,
) -> BaseTask:
    """Return the task of the run that a schedule is from, unless another is named, or the default.

    The options that were typed replace the run's.
    """
    from rewardsmith.envs import BUILT_IN, EXTERNAL, restore_task
    from rewardsmith.runs import CONTROLLER, DATABASE, Run, StudyFile

    folder = schedule.parent if schedule and schedule.name == CONTROLLER else schedule
    if folder and (folder / DATABASE).is_file():
        with Run(folder) as run:
            spec = run.settings.task
        if name is None and spec.kind not in BUILT_IN | EXTERNAL and "source" not in spec.options:
            raise ValueError(f"the task of {folder} was made in Python: give --task FILE.py:NAME")
        if name in (None, spec.kind):
            task = StudyFile.of(restore_task(spec)).make_task(**options)
            return with_typed(task, rewards, settings)
    return make_task(name or StudyFile.task, rewards, settings, **options)


def print_json(result: object) -> None:
    import msgspec

    print(msgspec.json.encode(result, enc_hook=str).decode())
