"""Reading a run of format 1 as if it were of format 2. Its file is never changed."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import msgspec

from rewardsmith.schedules import N_SIGNALS, from_format_1
from rewardsmith.search import Plan

from ._database import encode

PBT_SEGMENTS = 20  # the most that its populations had


class Format1:
    """Format 1 stored every candidate as a controller, and named its search only once."""

    def __init__(self, bodies: Callable[[str], Iterator[tuple[int, str]]]) -> None:
        self._bodies = bodies

    def upgraded(self, table: str, number: int, body: str) -> str:
        if table not in ("stages", "candidates", "conclusions"):
            return body
        record = msgspec.json.decode(body, type=dict)
        try:
            if table == "stages":
                record["plan"]["search"] = self._search
            elif table == "candidates":
                record = self._candidate(record)
            else:
                record |= self._conclusion(number, record)
        except (LookupError, TypeError, ValueError) as error:
            raise msgspec.DecodeError(f"record {number} of {table}: {error}") from None
        return encode(record)

    def _candidate(self, record: dict[str, Any]) -> dict[str, Any]:
        """Only a conclusion held the scale of the scores, so a run without one has lost it."""
        task = self._settings["task"]
        period, count = task["period"], len(task["rewards"])
        if self._search == "pbt":
            period *= math.ceil(task["generations"] / (period * PBT_SEGMENTS))
        ended = self._conclusions[:1]
        nodes = [{"key": key} for key in range(count)]
        idle = {
            "n_inputs": N_SIGNALS + count,
            "n_outputs": count,
            "nodes": nodes,
            "connections": [],
        }
        fields = {
            "rewards": task["rewards"],
            "horizon": task["horizon"],
            "period": period,
            "scale": ended[0]["controller"]["scale"] if ended else {"centre": 0, "spread": 1},
            "genome": record.get("genome", idle),
            "timetable": record.get("timetable", []),
        }
        return {"meta_gen": record["meta_gen"], "schedule": from_format_1(fields)}

    def _conclusion(self, stage: int, record: dict[str, Any]) -> dict[str, Any]:
        plan = msgspec.convert(self._all("stages")[stage]["plan"], Plan)
        first = self._conclusions[stage - 1]["trainings"] if stage else plan.pilot_seeds
        if record["verdict"]:
            n_after = plan.trainings - plan.costs["pilot"] - plan.costs["search"]
            first = max(first, record["trainings"] - n_after)
        schedule = from_format_1(record["controller"])
        return {"controller": schedule, "search": self._search, "first_shown": first}

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self._all("settings")[0]

    @cached_property
    def _conclusions(self) -> list[dict[str, Any]]:
        return self._all("conclusions")

    @property
    def _search(self) -> str:
        return str(self._settings.get("search", "neat"))

    def _all(self, table: str) -> list[dict[str, Any]]:
        return [msgspec.json.decode(body, type=dict) for _, body in self._bodies(table)]
