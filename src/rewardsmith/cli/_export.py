"""``export``."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from . import _options as options


def export(
    folder: options.RunFolder,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A new .csv or .json file.  [default: print the table]"),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of CSV.")] = False,
) -> None:
    """Write a run's answer as a table of rewards by generation."""
    from rewardsmith.runs import Run

    with Run(folder) as run:
        table = run.result().table
    if out is None:
        print(table.to_json() if as_json else table.to_csv(), end="")
    elif out.exists():
        raise ValueError(f"{out} exists, and is never overwritten: choose another name")
    elif not out.parent.is_dir():
        raise ValueError(f"there is no folder {out.parent}")
    else:
        table.save(out)
    print(table.note, file=sys.stderr)
