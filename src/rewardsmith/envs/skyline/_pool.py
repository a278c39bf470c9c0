"""The levels that a task trains on, and which of them a seed draws."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self, cast

import msgspec

from rewardsmith import _checks
from rewardsmith._files import PathLike
from rewardsmith.kernels import core

from ._family import FAMILY, Family
from ._level import Level, built_in_levels
from ._level_file import read_level

type LevelLike = PathLike | Level | Family

DRAW_KEY = 0x1E7E1
MAX_ENTRIES = 1000


def load_level(source: PathLike, legend: PathLike | None = None) -> Level:
    """Return a built-in level by name, or a file's. What reading it assumed is logged."""
    if isinstance(source, str) and source in built_in_levels():
        return Level.built_in(source)
    path = Path(source)
    if not (os.path.lexists(path) or path.suffix or path.parent.name):
        raise _checks.unknown("level", str(source), [*built_in_levels(), FAMILY])
    level, notes = read_level(path, legend)
    for note in notes:
        logging.getLogger(__name__).warning("%s: %s", path, note)
    return level


@dataclass(frozen=True)
class LevelPool:
    """Levels and families of them, each as likely as the others to be drawn by a seed."""

    levels: tuple[Level, ...] = ()
    families: tuple[Family, ...] = ()

    def __post_init__(self) -> None:
        _checks.whole("the number of levels", len(self.entries), 1, MAX_ENTRIES)

    @classmethod
    def of(cls, sources: LevelLike | Sequence[LevelLike]) -> Self:
        """Gather levels, families, files and the names of built-in levels and of families."""
        listed = sources if isinstance(sources, list | tuple) else [sources]
        entries = [_entry(source) for source in listed]
        return cls(
            tuple(each for each in entries if isinstance(each, Level)),
            tuple(each for each in entries if isinstance(each, Family)),
        )

    @property
    def entries(self) -> tuple[Level | Family, ...]:
        return *self.levels, *self.families

    @property
    def name(self) -> str:
        return ", ".join(each.name for each in self.entries)

    def level_for(self, seed: int) -> Level:
        """Return the level of every training that has this seed, whatever its rewards.

        Raises:
            ValueError: The seed draws a family that another version of the generator made.
        """
        entries = self.entries
        drawn = entries[core.hash_keys(_checks.seed(seed), DRAW_KEY) % len(entries)]
        return drawn.level_for(seed) if isinstance(drawn, Family) else drawn

    def to_options(self) -> dict[str, Any]:
        """Return the levels as a run stores them among its task's options."""
        is_single = len(self.levels) == 1 and not self.families
        return {"level": self.levels[0]} if is_single else {"levels": self}

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Read a run's levels. It needs no file, and works whatever versions the run has."""
        if "level" in options:
            return cls((msgspec.convert(options["level"], Level),))
        return msgspec.convert(options["levels"], cls)


def _entry(source: object) -> Level | Family:
    if isinstance(source, Level | Family):
        return source
    if isinstance(source, dict):  # as a study file holds one
        kind = Level if source.keys() & {"name", "rows"} else Family
        for key in source:
            _checks.choice("key of a level", key, [each.name for each in fields(kind)])
        try:
            return cast(Level | Family, msgspec.convert(source, kind))
        except msgspec.ValidationError as error:
            raise ValueError(f"a level's table is not sound: {error}") from None
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"a level is a name, a path, a Level or a Family, not {source!r:.80}")
    if isinstance(source, str) and source.partition(":")[0] == FAMILY:
        return Family.parse(source)
    return load_level(source)
