"""The ``rewardsmith`` command. Results go to standard output, and progress to standard error.

A command imports the library only when it runs, so that ``--help`` is quick.
"""

import io
import sys
from typing import Any

import typer
from typer.core import TyperGroup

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


class _Group(TyperGroup):
    """Spares a command's ``--help`` the import of pydantic, which takes as long as all the rest.

    Typer validates a group's own ``--help`` with pydantic unless its value is a bool.
    """

    def get_help_option(self, ctx: Any) -> Any:
        if option := super().get_help_option(ctx):
            option.default = False
        return option


app = typer.Typer(
    cls=_Group,
    help="Evolve reward schedules instead of hand-tuning them, and test whether they help.",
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
app.add_typer(_level.app, name="level", cls=_Group)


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
