"""The ``rewardsmith`` command. Results go to standard output, and progress to standard error.

A command imports the library only when it runs, so that ``--help`` is quick.
"""

import io
import sys
from typing import Annotated

import typer

from . import (
    _compare,
    _diagnose,
    _evolve,
    _export,
    _gridworld,
    _inspect,
    _level,
    _report,
    _study,
    _train,
)
from ._help import Command, Group

app = typer.Typer(
    cls=Group,
    help="Find better rewards than your hand-tuned ones, and test them on fresh seeds.",
    epilog="Each command's --help has examples. Try: rewardsmith evolve --preset smoke",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(_diagnose.diagnose)
app.command()(_evolve.evolve)
app.command()(_evolve.resume)
app.command()(_study.ask)
app.command()(_study.tell)
app.command()(_inspect.stats)
app.command()(_inspect.verify)
app.command()(_report.report)
app.command()(_report.replay)
app.command()(_train.train)
app.command()(_compare.compare)
app.command()(_export.export)
app.command()(_gridworld.gridworld)
app.add_typer(_level.app, name="level", cls=Group)
for _each in (*app.registered_commands, *_level.app.registered_commands):
    _each.cls = Command


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        from rewardsmith.kernels import ISA
        from rewardsmith.runs import FORMAT_VERSION

        print(f"rewardsmith {version('rewardsmith')} (format {FORMAT_VERSION}, {ISA} kernels)")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_print_version,
            help="Show the release, the format of its runs and the kernel build, and exit.",
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command. Bad input exits with 2, and a failure of the system with 3."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows could not hold an arrow
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        app(prog_name="rewardsmith")
    except (ValueError, OSError, MemoryError) as error:
        print(f"error: {str(error) or 'out of memory'}", file=sys.stderr)
        sys.exit(2 if isinstance(error, ValueError) else 3)
