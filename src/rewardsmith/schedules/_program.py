"""A reward program: arithmetic over a task's signals, added to its usual reward."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from msgspec import field, structs

from rewardsmith import _checks

from ._evaluator import Evaluator
from ._rewards import Reward, checked_values, filled_in
from ._schedule import MAX_GENERATIONS, Schedule
from ._steering import Steering
from .expression import OF_ONE, Tree, parse, size_of, unparse, walk


class Program(Schedule, frozen=True):
    """A term to add to a task's reward, as in ``Program("0.8 * abs(speed)")``.

    It may use numbers, signals, ``+ - * /``, ``**`` with a whole exponent up to 8, comparisons,
    ``and``, ``or``, ``not``, ``a if condition else b``, ``abs``, ``min``, ``max``, ``sqrt``,
    ``exp``, ``log``, ``tanh``, ``sin`` and ``cos``: 120 of them in all. The text is never run.
    Calling it with the signals by name gives its value, or 0 where that would not be finite.

    Attributes:
        source: Its text, tidied, which is also its ``str``.
        potential: Pay ``gamma`` × its value after a step, less its value before.
        values: The usual rewards beside it. One that is left out keeps its hand-tuned value.

    Raises:
        ValueError: The text holds anything else, or is too long.
    """

    source: str
    potential: bool = False
    gamma: float | None = None
    values: Mapping[str, float] = field(default_factory=dict)
    rewards: dict[str, Reward] = field(default_factory=dict)
    is_sampled: bool = False  # whether its trainings keep a sample of their signals for a search

    def __post_init__(self) -> None:
        structs.force_setattr(self, "source", unparse(self.tree))
        structs.force_setattr(self, "gamma", checked_gamma(self.potential, self.gamma))
        structs.force_setattr(self, "values", checked_values(self.values))
        if self.rewards:
            self.check_names(self.values)

    def __str__(self) -> str:
        return self.source

    def __repr__(self) -> str:
        potential = f", potential=True, gamma={self.gamma}" * self.potential
        return f"Program({self.source!r}{potential})"

    def __call__(self, /, **signals: Any) -> Any:
        """Return its value for numbers, NumPy arrays or PyTorch tensors. Spare signals are fine."""
        if not signals.keys() >= {*self.signals}:
            raise ValueError(f"the signal {min({*self.signals} - signals.keys())} was not given")
        return self.evaluator(tuple(signals))(signals)

    @cached_property
    def tree(self) -> Tree:
        return parse(self.source)

    @property
    def size(self) -> int:
        """How many numbers, signals and operations it has."""
        return size_of(self.tree)

    @cached_property
    def signals(self) -> tuple[str, ...]:
        """The names that it reads."""
        return tuple(dict.fromkeys(each for each in walk(self.tree) if isinstance(each, str)))

    def to_python(self) -> str:
        """Return lines to paste where a step's ``reward`` is computed from plain numbers."""
        used = {each[0] for each in walk(self.tree) if isinstance(each, tuple)}
        imported = sorted(used & {*OF_ONE} - {"abs"})
        lines = [f"from math import {', '.join(imported)}"] * bool(imported)
        if not self.potential:
            return "\n".join([*lines, f"reward += {self}"])
        lines += [
            f"after = 0 if terminated else {self}",
            f"reward += {self.gamma} * after - before  # at first, its value after the reset",
            "before = after",
        ]
        return "\n".join(lines)

    @cached_property
    def _evaluators(self) -> dict[tuple[str, ...], Evaluator]:
        return {}

    def evaluator(self, signals: tuple[str, ...]) -> Evaluator:
        if signals not in self._evaluators:
            self.check_signals(signals)
            self._evaluators[signals] = Evaluator(self.tree, signals)
        return self._evaluators[signals]

    def check_signals(self, signals: Collection[str]) -> None:
        for name in self.signals:
            _checks.choice("signal", name, signals)

    @property
    def period(self) -> int:
        return MAX_GENERATIONS

    def answer(self, steering: Steering) -> dict[str, float]:
        return dict(self.values)

    def extremes(self) -> Sequence[Mapping[str, float]]:
        return [self.values]

    def for_task(self, hand_tuned: Mapping[str, float]) -> Self:
        if self.rewards:
            self.check_names(hand_tuned)
        return structs.replace(self, values=filled_in(self.values, hand_tuned))


def checked_gamma(potential: object, gamma: object) -> float | None:
    """Return the discount of a potential, or None if programs are paid as they are."""
    if _checks.flag("potential", potential) != (gamma is not None):
        raise ValueError("potential=True and gamma=, the learner's own discount, go together")
    return None if gamma is None else _checks.finite("gamma", gamma, 0, 1)


NO_BONUS = Program("0")
