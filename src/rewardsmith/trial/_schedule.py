"""The forms in which users give a schedule: a controller, a table or plain numbers."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from rewardsmith import _files

from ._controller import Controller
from ._steering import Schedule
from ._table import Table

__all__ = ["Schedule", "ScheduleLike", "as_schedule", "load_schedule"]

ScheduleLike: TypeAlias = Controller | Table | Mapping[str, float]


def as_schedule(given: ScheduleLike, hand_tuned: Mapping[str, float]) -> Controller | Table:
    """Check a schedule against a task's rewards, and fill in those that it leaves out."""
    if isinstance(given, Controller):
        if given.rewards.keys() != hand_tuned.keys():
            raise ValueError(
                f"the controller sets the rewards {', '.join(given.rewards)}, "
                f"but the task has {', '.join(hand_tuned)}"
            )
        return given
    if isinstance(given, Table):
        return given.filled(hand_tuned)
    if isinstance(given, Mapping):
        return Table({0: given}).filled(hand_tuned)
    raise ValueError(f"a schedule is a Controller, a Table or a mapping of rewards, not {given!r}")


def load_schedule(path: Path) -> ScheduleLike:
    """Read a run's folder, or a JSON file of a controller, of rewards, or of a list of rows."""
    if path.is_dir():
        return Controller.load(path)
    contents = _files.read_json(path)
    if isinstance(contents, dict):
        return Controller.load(path) if "format" in contents else Table({0: contents})
    rows = {}
    for number, row in enumerate(contents if isinstance(contents, list) else [contents], 1):
        generation = row.pop("generation", None) if isinstance(row, dict) else None
        if not isinstance(generation, int) or generation in rows:
            raise ValueError(f'row {number} of {path} needs a whole "generation" of its own')
        rows[generation] = row
    return Table(rows)
