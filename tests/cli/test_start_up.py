"""Help is quick because it imports nothing heavy. bench/ times it."""

import subprocess
import sys

import pytest

HEAVY = {"matplotlib", "msgspec", "numba", "numpy", "pydantic", "ray", "scipy"}


@pytest.mark.parametrize("command", ["", "evolve", "train", "level check"])
def test_help_imports_no_heavy_library(command):
    words = [sys.executable, "-X", "importtime", "-m", "rewardsmith", *command.split(), "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not HEAVY & imported
