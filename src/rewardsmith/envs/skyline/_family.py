"""A family: endless generated levels of one length and difficulty, one for each seed."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from rewardsmith import _checks

from ._builder import MAX_DIFFICULTY
from ._generator import DIFFICULTY, GENERATOR_VERSION, LENGTH, MIN_LENGTH, generate_level
from ._level import Level

FAMILY = "generated"
MAX_LENGTH = 5000

# Candidates share their seeds, so a level is asked for many times in a row. With its table it
# takes about 280 bytes a column, so fewer long ones are kept: either kind fills at most 180 MB.
SHORT_LENGTH = MAX_LENGTH // 4
_generate_short = lru_cache(maxsize=512)(generate_level)
_generate_long = lru_cache(maxsize=128)(generate_level)


@dataclass(frozen=True)
class Family:
    """The levels of ``generate_level``. A training plays the one that has its own seed.

    The seeds of a run's search, validation and test never meet, so nor do their levels.

    Attributes:
        generator: The version of the generator that the family's levels come from.
    """

    difficulty: int = DIFFICULTY
    length: int = LENGTH
    generator: int = GENERATOR_VERSION

    def __post_init__(self) -> None:
        _checks.whole("a family's difficulty", self.difficulty, 1, MAX_DIFFICULTY)
        _checks.whole("a family's length", self.length, MIN_LENGTH, MAX_LENGTH)

    @classmethod
    def parse(cls, name: str) -> Self:
        if not re.fullmatch(rf"{FAMILY}(:\d{{1,9}}){{0,2}}", name):
            raise ValueError(f"a family is named {FAMILY}[:DIFFICULTY[:LENGTH]], not {name!r}")
        return cls(*map(int, name.split(":")[1:]))

    @property
    def name(self) -> str:
        return f"{FAMILY}:{self.difficulty}:{self.length}"

    def level_for(self, seed: int) -> Level:
        if self.generator != GENERATOR_VERSION:
            raise ValueError(
                f"the levels of {self.name} came from generator version {self.generator}, and "
                f"this is version {GENERATOR_VERSION}, which makes others"
            )
        generate = _generate_short if self.length <= SHORT_LENGTH else _generate_long
        return generate(seed, length=self.length, difficulty=self.difficulty)
