"""``diagnose``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from . import _options as options
from ._evolve import new_folder, overridden
from ._own_code import own_code

if TYPE_CHECKING:
    from rewardsmith.runs import Diagnosis

PAGE = "diagnosis.html"
MAX_TERMS_SHOWN = 8


def diagnose(
    context: Context,
    file: Annotated[
        Path | None, Argument(metavar="[STUDY.toml]", help="The study file that has the task.")
    ] = None,
    logs: Annotated[
        list[Path] | None,
        Option(
            metavar="DIR",
            help="Train nothing, and read a run's folder, or the logs of the study's command "
            "anywhere under this folder. May be repeated.",
        ),
    ] = None,
    task: options.TaskName = None,
    level: options.LevelName = None,
    skill: options.Skill = None,
    rewards: options.Rewards = None,
    seeds: Annotated[
        int | None, Option(metavar="N", help="Trainings to spend.  [default: 3]")
    ] = None,
    seed: options.Seed = 7,
    workers: options.Workers = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the page and the logs.  [default: a new one in runs/]"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Name the reward's terms that look dead, dominant or opposed, and what to try next."""
    from rewardsmith import runs

    from ._display import Display

    study, folder = overridden(file, context), out or new_folder("diagnosis")
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--out must be a folder, and {folder} is a file")
    with own_code(), Display(seeds or runs.DIAGNOSIS_SEEDS) as display:
        chosen = None
        if file or task or rewards or not logs:
            chosen = options.with_typed(study.make_task(level=level, skill=skill), rewards, None)
        found = runs.diagnose(
            chosen,
            logs=logs,
            seeds=seeds,
            seed=study.seed,
            out=folder,
            observers=[display],
            **study.execution_keywords(),
        )
    folder.mkdir(parents=True, exist_ok=True)
    page = found.write(folder / PAGE)
    if as_json:
        names = "dead", "dominant", "opposed", "findings", "terms", "generations", "scores"
        facts = {name: getattr(found, name) for name in (*names, "trainings", "notes")}
        options.print_json(facts | {"page": page})
    else:
        _print(found, page)


def _print(found: Diagnosis, page: Path) -> None:
    from ._lines import line

    for each in found.findings:
        line(each.kind.capitalize(), f"{each.reward}: {each.observation} {each.advice}")
    if not found.findings:
        line("Found", "No term looks dead, dominant or opposed.")
    shares = [f"{name} {term.share:.0%}" for name, term in found.terms.items()]
    if more := shares[MAX_TERMS_SHOWN:]:
        shares[MAX_TERMS_SHOWN:] = [f"and {len(more)} more"]
    line("Shares", ", ".join(shares))
    for note in found.notes:
        line("Note", note)
    count = f"{found.trainings} training{'s' * (found.trainings > 1)}"
    line("Basis", f"Observations on {count}, not verdicts: test any edit with compare.")
    line("Page", str(page), wraps=False)
