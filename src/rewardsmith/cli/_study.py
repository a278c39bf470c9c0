"""``ask`` and ``tell``."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from . import _options as options
from ._evolve import print_result
from ._own_code import own_code

if TYPE_CHECKING:
    from rewardsmith.runs import Study

NO_JOB = 1
Series = Annotated[
    list[str] | None,
    Option(metavar="NAME=X[,X...]", help="Its numbers, as for --scores. May be repeated."),
]


def ask(
    folder: options.RunFolder,
    file: Annotated[
        Path | None, Argument(metavar="[STUDY.toml]", help="The settings of a new study.")
    ] = None,
    rewards: options.Rewards = None,
    budget: Annotated[
        int | None, Option(metavar="N", help="The most trainings to spend.  [default: 30]")
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="The same seed gives the same result.  [default: 7]")
    ] = None,
    again: Annotated[
        str | None, Option(metavar="NAME", help="Hand out a job that was lost once more.")
    ] = None,
    lost_after: Annotated[
        float | None, Option(metavar="SECONDS", help="Take a job that is out so long as lost.")
    ] = None,
    extend: Annotated[
        int | None, Option(metavar="N", help="Raise the budget to this total first.")
    ] = None,
    accept_edit: options.AcceptEdit = False,
    as_json: options.Json = False,
) -> None:
    """Get a training to run in your own way. Exits with 1 if there is none now, or any more."""
    study = _open(folder, file, options.parse_rewards(rewards or ()), budget=budget, seed=seed)
    if extend is not None:
        study.extend(extend)
    job = study.ask(again=again, lost_after=lost_after, accept_edit=accept_edit)
    if job and as_json:
        options.print_json(job)
    elif job:
        for key, value in vars(job).items():
            shown = json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value
            if value or key == "seed":
                print(f"{key:<10}{shown}")
    elif study.is_finished:
        print_result(study.result(), as_json, name=None, finished=True, pending=[])
    else:
        names = [each.name for each in study.pending]
        print(f"Nothing to hand out until these are told: {', '.join(names)}", file=sys.stderr)
        if as_json:
            options.print_json({"name": None, "finished": False, "pending": names})
    if not job:
        raise Exit(NO_JOB)


def _open(folder: Path, file: Path | None, rewards: dict[str, float], **typed: Any) -> Study:
    from rewardsmith.runs import Study, StudyFile
    from rewardsmith.tasks import ExternalTask

    if file is None:
        return Study(folder, rewards or None, **typed)
    study = StudyFile.load(file, default=ExternalTask.kind)
    task = study.make_task().with_rewards(rewards)
    if not isinstance(task, ExternalTask):
        raise ValueError(f"{file} names a task that trains by itself: give it to evolve")
    study = replace(study, **{key: each for key, each in typed.items() if each is not None})
    return Study(folder, task=task, **study.search_keywords())


def tell(
    folder: options.RunFolder,
    name: Annotated[str, Argument(metavar="NAME", help="The job's name, as ask gave it.")],
    scores: Annotated[
        str | None,
        Option(
            "--scores",
            "--score",
            metavar="X[,X...]",
            help="The true measure through the training, or just the last one; - reads them from "
            "standard input.  [default: those in the log of the study's command]",
        ),
    ] = None,
    term: Series = None,
    metric: Series = None,
    failed: Annotated[
        bool, Option("--failed", help="It crashed. It is tried twice, and then counts as failed.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Give the result of a training that ask handed out."""
    from rewardsmith.runs import Study

    text = sys.stdin.read() if scores == "-" else scores
    study = Study(folder)
    with own_code():
        study.tell(
            name,
            None if text is None else _numbers("--scores", text),
            terms=_named("--term", term),
            metrics=_named("--metric", metric),
            failed=failed,
        )
    if as_json:
        options.print_json({"name": name, "failed": failed})


def _numbers(option: str, text: str) -> list[float | None]:
    words = text.strip().strip("[]").replace(",", " ").split()
    try:
        return [None if word.lower() in ("null", "none") else float(word) for word in words]
    except ValueError as error:
        raise ValueError(
            f"{option} takes numbers, with commas or spaces between: {error}"
        ) from None


def _named(option: str, pairs: list[str] | None) -> dict[str, list[float | None]] | None:
    named = {}
    for pair in pairs or ():
        name, _, text = pair.rpartition("=")
        if not name or name in named:
            raise ValueError(
                f"{option} is given as NAME=X[,X...], once for each name, not {pair!r}"
            )
        named[name] = _numbers(option, text)
    return named or None
