"""Numbers that a training logged at its own pace, spread over a task's generations."""

import math
from array import array
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

MAX_CELLS = 4096


class Curve:
    """A series of any length, in bounded memory: past ``MAX_CELLS``, neighbours are pooled."""

    def __init__(self) -> None:
        self._steps, self._sums, self._counts = array("d"), array("d"), array("d")
        self._cell_size = 1

    def __bool__(self) -> bool:
        return bool(self._steps)

    def add(self, step: float, value: float) -> None:
        """Take a point. A step that goes back is a restart, and replaces what came from there."""
        steps, sums, counts = self._steps, self._sums, self._counts
        if steps and step < steps[-1]:
            self.forget_from(step)
        if steps and counts[-1] < self._cell_size:
            steps[-1] = step
            sums[-1] += value
            counts[-1] += 1
            return
        if len(steps) == MAX_CELLS:
            self._cell_size *= 2
            del steps[::2]
            for cells in (sums, counts):
                cells[:] = array("d", map(float.__add__, cells[::2], cells[1::2], strict=False))
        steps.append(step)
        sums.append(value)
        counts.append(1)

    def forget_from(self, step: float) -> None:
        while self._steps and self._steps[-1] >= step:
            for cells in (self._steps, self._sums, self._counts):
                cells.pop()

    def by_generation(self, generations: int, beside: Curve) -> list[float | None]:
        """Return the mean of each generation's points, with None where it has none.

        The generations divide the steps of ``beside`` evenly, up to its last. If the steps of
        either curve say nothing, as when all are 0, they divide this one's points instead.
        """
        steps = self._steps
        if beside._has_steps and (self._has_steps or len(steps) == 1):
            end = beside._steps[-1]
            length = (end - beside._steps[0]) * len(beside._steps) / (len(beside._steps) - 1)
        else:
            steps = array("d", accumulate(self._counts))
            end = length = sum(self._counts)
        sums, counts = [0.0] * generations, [0.0] * generations
        for step, total, count in zip(steps, self._sums, self._counts, strict=True):
            from_the_end = math.floor((end - step) * generations / length + 1e-9)
            at = min(max(generations - 1 - from_the_end, 0), generations - 1)
            sums[at] += total
            counts[at] += count
        return [total / count if count else None for total, count in zip(sums, counts, strict=True)]

    @property
    def _has_steps(self) -> bool:
        return bool(self) and self._steps[0] < self._steps[-1]


class Curves(NamedTuple):
    """A finished training, with a number or None for each generation. Its terms are unweighted.

    Attributes:
        lack: Says which term or metric its log should have had, if any.
    """

    scores: list[float | None]
    terms: Mapping[str, list[float | None]]
    metrics: Mapping[str, list[float | None]]
    lack: str = ""
