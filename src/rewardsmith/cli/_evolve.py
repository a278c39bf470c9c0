"""``evolve`` and ``resume``."""

import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from rewardsmith._errors import LearnerError

from . import _options as options
from ._own_code import MovedTask, own_code
from ._report import leave_report

if TYPE_CHECKING:
    from rewardsmith.runs import Result, StudyFile

INTERRUPTED = 130
OVERRIDING = (  # the options that a study file has too
    *("task", "seed", "preset", "budget", "search", "width", "warm_start"),
    *("model", "model_url", "goal"),
    *("workers", "device", "cluster", "out"),
)


def evolve(
    context: Context,
    file: Annotated[
        Path | None,
        Argument(metavar="[STUDY.toml]", help="A study file, which the options override."),
    ] = None,
    task: options.TaskName = None,
    level: options.LevelName = None,
    skill: options.Skill = None,
    rewards: options.Rewards = None,
    settings: options.Settings = None,
    preset: Annotated[
        str | None,
        Option(metavar="NAME", help="A named budget: smoke, quick (the default) or full."),
    ] = None,
    budget: Annotated[
        int | None,
        Option(metavar="N", help="The most trainings to spend.  [default: the preset's]"),
    ] = None,
    search: Annotated[
        str,
        Option(
            metavar="NAME",
            help="constants for plain numbers, neat for a controller, or pbt for a table. "
            "auto picks by budget and task. programs or llm finds a new term.",
        ),
    ] = "auto",
    width: Annotated[
        int | None,
        Option(metavar="N", help="Trainings in a round.  [default: 1 at small budgets]"),
    ] = None,
    warm_start: Annotated[
        list[str] | None,
        Option(metavar="DIR", help="An earlier run to learn from. May be repeated."),
    ] = None,
    model: Annotated[
        str | None, Option(metavar="NAME", help="For llm: the language model to ask.")
    ] = None,
    model_url: Annotated[
        str | None,
        Option(metavar="URL", help="Its server. Any key is read from REWARDSMITH_API_KEY."),
    ] = None,
    goal: Annotated[
        str | None, Option(metavar="TEXT", help="What the agent should learn, in words.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show how the budget would be split, and train nothing.")
    ] = False,
    seed: options.Seed = 7,
    workers: options.Workers = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The run's folder.  [default: a new one in runs/]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Search for better rewards, and test the simplest answer."""
    from rewardsmith import runs

    from ._display import Display
    from ._dry_run import print_plan

    study = overridden(file, context)
    with own_code():
        chosen = options.with_typed(study.make_task(level=level, skill=skill), rewards, settings)
    if dry_run:
        plan = runs.evolve(chosen, dry_run=True, **study.search_keywords())
        first = runs.first_command(chosen, Path("runs", "dry-run"), **study.search_keywords())
        print_plan(plan, chosen, as_json, first, study)
        return
    folder = Path(study.out) if study.out else new_folder(chosen.kind)
    where = study.execution_keywords()
    with own_code(), resumable(folder, study.cluster):
        with Display() as display:
            result = runs.evolve(
                chosen, out=folder, observers=[display], **study.search_keywords(), **where
            )
        for more in study.extensions:
            with Display() as display:
                result = runs.resume(
                    folder, task=chosen, budget=more.budget, observers=[display], **where
                )
    print_result(result, as_json)


def overridden(file: Path | None, context: Context) -> StudyFile:
    """Return a file's settings, or the defaults, under the options that were typed."""
    from rewardsmith.runs import StudyFile

    typed = {
        name: context.params[name]
        for name in OVERRIDING
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT"
    }
    if typed.get("task", "").endswith(".toml"):
        if file:
            raise ValueError(f"give one study file, not both {file} and {typed['task']}")
        file = Path(typed.pop("task"))
    study = StudyFile.load(file, typed.get("task")) if file else StudyFile()
    if "preset" in typed or "budget" in typed:  # either sets the run's whole size
        study = replace(study, preset=None, budget=None, extensions=())
    return replace(study, **typed)


def resume(
    folder: options.RunFolder,
    budget: Annotated[
        int | None,
        Option(metavar="N", help="The most trainings to spend, with those already spent."),
    ] = None,
    task: MovedTask = None,
    accept_edit: options.AcceptEdit = False,
    workers: options.Workers = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Finish an interrupted run, or extend a finished one."""
    from rewardsmith import runs

    from ._display import Display

    with own_code(), resumable(folder, cluster), Display() as display:
        result = runs.resume(
            folder,
            task=task,
            budget=budget,
            accept_edit=accept_edit,
            workers=workers,
            device=device,
            cluster=cluster,
            observers=[display],
        )
    print_result(result, as_json)


def print_result(result: Result, as_json: bool, **more: object) -> None:
    from . import _summary

    report = result.path and leave_report(result.path)
    if as_json:
        names = "search", "verdict", "edits", "constants", "notes", "trainings", "ticks", "seconds"
        more |= {"stats": result.stats, "path": result.path, "best_dir": result.best_dir}
        more |= {"report": report, "program": result.program and str(result.program)}
        options.print_json({name: getattr(result, name) for name in names} | more)
    else:
        _summary.print_result(result, report)


def new_folder(kind: str) -> Path:
    name = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}"
    paths = (Path("runs", f"{name}-{number}" if number > 1 else name) for number in count(1))
    return next(path for path in paths if not path.exists())


@contextmanager
def resumable(folder: Path | None, cluster: str | None) -> Iterator[None]:
    """Say how to go on if the run stops early."""
    from rewardsmith.runs import DATABASE

    try:
        yield
    except (KeyboardInterrupt, OSError, LearnerError) as stop:
        if folder and (folder / DATABASE).exists():
            command = f"rewardsmith resume {shlex.quote(folder.as_posix())}"
            command += f" --cluster {shlex.quote(cluster)}" if cluster else ""
            print(f"Stopped. To go on from here: {command}", file=sys.stderr)
        if isinstance(stop, KeyboardInterrupt):
            raise Exit(INTERRUPTED) from None
        raise
