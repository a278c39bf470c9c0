"""The levels that a task trains on, and which of them a seed draws."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import msgspec

from rewardsmith import _checks
from rewardsmith.kernels import core

from ._level import Level

DRAW_KEY = 0x1E7E1
MAX_ENTRIES = 1000


@dataclass(frozen=True)
class LevelPool:
    """Levels, each as likely as the others to be drawn by a seed."""

    levels: tuple[Level, ...] = ()

    def __post_init__(self) -> None:
        _checks.whole("the number of levels", len(self.levels), 1, MAX_ENTRIES)

    @property
    def name(self) -> str:
        return ", ".join(each.name for each in self.levels)

    def level_for(self, seed: int) -> Level:
        """Return the level of every training that has this seed, whatever its rewards."""
        return self.levels[core.hash_keys(seed, DRAW_KEY) % len(self.levels)]

    def to_options(self) -> dict[str, Any]:
        """Return the levels as a run stores them among its task's options."""
        return {"level": self.levels[0]} if len(self.levels) == 1 else {"levels": self}

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Read a run's levels. It needs no file, and works whatever versions the run has."""
        if "level" in options:
            return cls((msgspec.convert(options["level"], Level),))
        return msgspec.convert(options["levels"], cls)
