"""The forms in which users give a schedule: a controller, a table or plain numbers."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from rewardsmith import _files

from ._controller import Controller
from ._steering import Schedule
from ._table import Table
from ._table_files import is_csv

__all__ = ["Schedule", "ScheduleLike", "as_schedule", "load_schedule"]

ScheduleLike: TypeAlias = Controller | Table | Mapping[str, float]


def as_schedule(given: ScheduleLike, hand_tuned: Mapping[str, float]) -> Controller | Table:
    """Check a schedule against a task's rewards, and fill in those that it leaves out."""
    if isinstance(given, Controller):
        given.check_names(hand_tuned)
        return given
    if isinstance(given, Table):
        return given.filled(hand_tuned)
    if isinstance(given, Mapping):
        return Table({0: given}).filled(hand_tuned)
    raise ValueError(f"a schedule is a Controller, a Table or a mapping of rewards, not {given!r}")


def load_schedule(path: Path) -> ScheduleLike:
    """Read a run's folder, a controller's file, or a table in CSV or JSON."""
    if path.is_dir():
        return Controller.load(path)
    contents = None if is_csv(path) else _files.read_json(path)
    is_controller = isinstance(contents, dict) and "format" in contents
    return Controller.load(path) if is_controller else Table.load(path)
