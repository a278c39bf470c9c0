"""The layout of ``--help``: commands and options in groups, the common ones first, and examples."""

from collections.abc import Mapping
from typing import Any

from typer.core import TyperCommand, TyperGroup

COMMAND_GROUPS = {
    "Find better rewards": "evolve compare diagnose resume train",
    "Read a run": "report export replay stats verify",
    "Launch the trainings yourself": "ask tell",
    "Built-in worlds": "level gridworld",
}
OPTION_GROUPS = {
    "Search": "--search --preset --width --warm-start",
    "Language model": "--model --model-url --goal",
    "Where to train": "--workers --device --cluster",
    "Skyline Run": "--level --skill --population --neat-config --gif",
}
EXAMPLES = {
    "evolve": [
        "study.toml --dry-run",
        "--task courier.py:task --budget 30 --out runs/first",
        "--reward death_penalty=100",
    ],
    "compare": ["crash=-1 --task courier.py:task --budget 24", "runs/first --seeds 100"],
    "diagnose": ["study.toml", "study.toml --logs logs/"],
    "resume": ["runs/first", "runs/first --budget 100"],
    "train": ["--task study.toml", "--schedule runs/first --seed 1"],
    "report": ["runs/first"],
    "export": ["runs/first --out rewards.csv"],
    "replay": ["runs/first --out replay.gif --speed 3"],
    "stats": ["runs/first"],
    "verify": ["runs/first"],
    "ask": ["runs/robot --reward speed=1 --reward energy=-0.4 --json"],
    "tell": ["runs/robot pilot-000000 --scores 31.5,52,60.2"],
    "level check": ["mine.txt --picture route.png"],
    "level generate": ["--seed 3 --difficulty 4 --out mine.txt"],
    "gridworld": ["--size 4x7 --slip 0.1"],
}


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        records = ((each.opts[0], each.get_help_record(ctx)) for each in self.get_params(ctx))
        rows = {name: record for name, record in records if record}
        arguments = " ".join(name for name in rows if not name.startswith("-"))
        _write_groups(formatter, rows, {"Arguments": arguments, "Options": ""} | OPTION_GROUPS)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        name = f"{ctx.parent.info_name} {self.name}" if ctx.parent.parent else str(self.name)
        with formatter.section("Examples"):
            for example in EXAMPLES[name]:  # never wrapped, so that they can be pasted
                formatter.write(f"  rewardsmith {name} {example}\n")


class Group(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        """Spare a command's ``--help`` the import of pydantic, which takes as long as all the rest.

        Typer validates a group's own ``--help`` with pydantic unless its value is a bool.
        """
        if option := super().get_help_option(ctx):
            option.default = False
        return option

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        rows = {name: (name, each.get_short_help_str(100)) for name, each in self.commands.items()}
        _write_groups(formatter, rows, COMMAND_GROUPS | {"Commands": ""})


def _write_groups(formatter: Any, rows: Mapping[str, Any], groups: Mapping[str, str]) -> None:
    """Write each group's rows. The last group that names none takes those that no other names."""
    named = " ".join(groups.values()).split()
    members = {title: names.split() for title, names in groups.items()}
    others = [title for title, names in members.items() if not names][-1]
    members[others] = [name for name in rows if name not in named]
    for title, names in members.items():
        if own := [rows[name] for name in names if name in rows]:
            with formatter.section(title):
                formatter.write_dl(own)
