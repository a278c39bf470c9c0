"""The kinds of schedule, and the forms in which users and files give one."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from rewardsmith import _checks, _files

from ._constants import Constants
from ._controller import Controller
from ._program import Program
from ._rewards import rewards_at
from ._schedule import FORMAT, FORMAT_VERSION, Schedule
from ._table import Table
from ._table_files import is_csv

if TYPE_CHECKING:
    type AnySchedule = Schedule
else:
    AnySchedule = Constants | Table | Controller | Program  # what a stored schedule is read as
type ScheduleLike = Schedule | Mapping[str, float]


def as_schedule(given: ScheduleLike) -> Schedule:
    if isinstance(given, Mapping):
        return Constants(given)
    if not isinstance(given, Schedule):
        raise ValueError(
            "a schedule is a Controller, a Table, a Program or a mapping of rewards, "
            f"not {_checks.brief(given)}"
        )
    return given


def load_schedule(path: Path) -> Schedule:
    """Read a run's folder, a saved schedule, or a table in CSV or JSON."""
    contents = None if path.is_dir() or is_csv(path) else _files.read_json(path)
    is_tagged = path.is_dir() or (isinstance(contents, dict) and "format" in contents)
    return read_tagged(path) if is_tagged else Table.load(path)


def read_tagged(path: Path) -> Schedule:
    file = path / "controller.json" if path.is_dir() else path
    fields = _files.read_json(file)
    if not (isinstance(fields, dict) and fields.pop("format", None) == FORMAT):
        raise ValueError(f"{file} is not a rewardsmith controller")
    if (version := fields.pop("version", None)) not in (1, FORMAT_VERSION):
        raise ValueError(
            f"{file} has format version {version!r}, and this release reads up to "
            f"{FORMAT_VERSION}; a newer rewardsmith may open it"
        )
    try:
        order = msgspec.convert(fields.pop("order", None), list[str] | None)
        if order is not None and isinstance(rewards := fields.get("rewards"), dict):
            if sorted(order) != sorted(rewards):
                raise ValueError('its "order" must name each of its "rewards" once')
            fields["rewards"] = {name: rewards[name] for name in order}
        if version == 1:
            return from_format_1(fields)
        schedule: Schedule = msgspec.convert(fields, AnySchedule, str_keys=True)
    except (ValueError, msgspec.ValidationError) as error:
        raise ValueError(f"{file} is not a sound controller: {error}") from None
    return schedule


def from_format_1(fields: dict[str, Any]) -> Schedule:
    """Format 1 had only controllers. With a timetable of answers, one ignored its network."""
    timetable = msgspec.convert(fields.pop("timetable", []), list[list[float]])
    controller = msgspec.convert(fields, Controller)
    if not timetable:
        return controller
    rewards = controller.rewards
    if not all(len(row) == len(rewards) and max(map(abs, row)) <= 1 for row in timetable):
        raise ValueError(f"each row of its timetable must be {len(rewards)} answers within ±1")
    rows = {at * controller.period: rewards_at(rewards, row) for at, row in enumerate(timetable)}
    return Constants(rows[0], rewards) if len(rows) == 1 else Table(rows, rewards=rewards)
