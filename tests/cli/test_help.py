"""What `--help` and `--version` say."""

import re
import shlex
from importlib.metadata import version

import pytest
import typer
from typer.testing import CliRunner

from rewardsmith.cli import app
from rewardsmith.kernels import ISA


def commands_under(group, *path):
    for name, each in group.commands.items():
        if hasattr(each, "commands"):
            yield from commands_under(each, *path, name)
        else:
            yield " ".join([*path, name]), each


COMMANDS = dict(commands_under(typer.main.get_command(app)))


def printed(line):
    result = CliRunner().invoke(app, line.split(), prog_name="rewardsmith")
    assert result.exit_code == 0, result.output
    return result.output


def test_the_version_names_the_release_the_format_and_the_kernels():
    expected = f"rewardsmith {version('rewardsmith')} (format 2, {ISA} kernels)\n"
    assert printed("--version") == expected


def test_each_command_is_listed_once_in_a_group_and_evolve_first():
    text = printed("--help")
    listed = re.findall(r"^  ([a-z]+) ", text.partition("Find better rewards:")[2], re.MULTILINE)
    assert listed[0] == "evolve"
    assert sorted(listed) == sorted({name.split()[0] for name in COMMANDS})
    assert "Commands:" not in text


@pytest.mark.parametrize("name", COMMANDS)
def test_help_lists_each_option_once_and_examples_that_parse(name):
    command = COMMANDS[name]
    options, _, examples = printed(f"{name} --help").partition("Examples:\n")
    flags = [each.opts[0] for each in command.params if each.opts[0].startswith("-")]
    assert sorted(re.findall(r"^  (--[a-z-]+)", options, re.MULTILINE)) == sorted(
        [*flags, "--help"]
    )
    assert examples
    for line in examples.splitlines():
        command.make_context(name, shlex.split(line.removeprefix(f"  rewardsmith {name} ")))
