"""``report`` and ``replay``, and the page and GIF that other commands leave."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from . import _options as options

if TYPE_CHECKING:
    from rewardsmith.envs import BuiltInTask

ZOOM = 2


def report(
    folder: options.RunFolder,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The page.  [default: DIR/report.html]")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print the page's path and the rows behind its charts.")
    ] = False,
) -> None:
    """Write a run's report: one page that works offline. The run may still be going."""
    from rewardsmith.report import Report

    check_destination(out, ".html", ".htm")
    made = Report(folder)
    page = made.write(out)
    if as_json:
        options.print_json({"report": page, "tables": made.tables})
    else:
        print(page)


def replay(
    folder: options.RunFolder,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The GIF.  [default: DIR/replay.gif]")
    ] = None,
    speed: Annotated[int, Option(metavar="N", help="Times real time, from 1 to 20.")] = 1,
    zoom: Annotated[int, Option(metavar="N", help="1 for a small picture, 2 for a large.")] = ZOOM,
    as_json: options.Json = False,
) -> None:
    """Write a GIF of the answer beside the baseline, on the median test seed."""
    from rewardsmith.report import Report
    from rewardsmith.runs import REPLAY

    check_destination(out, ".gif")
    made = Report(folder)
    try:
        replays = made.replays
    except ValueError as error:
        raise ValueError(f"the run in {made.path} cannot be replayed: {error}") from None
    file = out or made.path / REPLAY
    made.write_gif(file, speed=speed, zoom=zoom)
    if as_json:
        outcomes = {side: each.outcome._asdict() for side, each in replays.items()}
        options.print_json({"replay": file, "seed": made.rerun.seed} | outcomes)
    else:
        print(file)


def check_destination(file: Path | None, *suffixes: str) -> None:
    """Refuse a place that cannot be written, or a slip that would replace another kind of file."""
    if file is None:
        return
    if file.suffix.lower() not in suffixes or file.is_dir():
        raise ValueError(f"{file} must be a file whose name ends in {suffixes[0]}")
    if not file.parent.is_dir():
        raise ValueError(f"cannot write {file}: there is no folder {file.parent}")


def leave_report(folder: Path) -> Path | None:
    """Write a finished run's page. The result matters more, so any failure is only a warning."""
    try:
        from rewardsmith.report import Report

        return Report(folder).write()
    except (Exception, KeyboardInterrupt) as error:
        cause = str(error) or type(error).__name__
        print(f"warning: the run is safe, but has no new report: {cause}", file=sys.stderr)
        return None


def leave_gif(file: Path, task: BuiltInTask, seed: int, agent: object) -> str | None:
    """Write a GIF of a training's best runner, or else warn, so that its result is not lost."""
    try:
        task.write_gif(file, {f"seed {seed}": task.replay(seed, agent)}, 1, ZOOM)
    except OSError as error:
        print(f"warning: no GIF was written: {error}", file=sys.stderr)
        return None
    return str(file)
