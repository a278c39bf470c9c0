"""Rewards as points. The hand-tuned ones are the origin, and each range runs to ±1."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from rewardsmith.schedules import Reward, rewards_at

from ._arrays import Matrix, algebra

GRID = 64  # steps on each side of the origin, between which weights are interpolated
FURTHEST_KNOWN = 3.0  # a training beyond this, from a run with other ranges, says nothing here


class Space:
    """A point has the answer t of each reward that can move.

    One that starts at zero may need any size. If there are trainings enough to look ``finely``, it
    has the signed root of t, which gives its small values more room.

    Attributes:
        outputs: The places, among the rewards, of those that can move.
        coordinates: For each of those, the rows of a point that belong to it.
    """

    def __init__(self, rewards: dict[str, Reward], *, finely: bool = False) -> None:
        self.rewards = rewards
        self.outputs = [at for at, each in enumerate(rewards.values()) if not each.is_fixed]
        self.movable = {name: each for name, each in rewards.items() if not each.is_fixed}
        self.n_levels = len(self.outputs)
        self.coordinates = [[at] for at in range(self.n_levels)]
        self.low, self.high = np.transpose([x.reach for x in self.movable.values()])[:, :, None]
        self._unsized = np.array([[finely and each.value == 0] for each in self.movable.values()])

    @property
    def origin(self) -> Matrix:
        return np.zeros((sum(map(len, self.coordinates)), 1))

    @cached_property
    def directions(self) -> Matrix:
        """Two columns of signs: the ways that make all rewards larger, and all more positive.

        Overall size, and bonuses against penalties, are often wrong as a whole.
        """
        signs = [
            (np.sign(abs(x.at(1)) - abs(x.at(-1))), np.sign(x.at(1) - x.at(-1)))
            for x in self.movable.values()
        ]
        return np.array(signs) * [[not each.is_setting] for each in self.movable.values()]

    def features(self, points: Matrix) -> Matrix:
        """Return the points, and below them how far they go in each of the two directions."""
        along = algebra.inner(self.directions, points[: self.n_levels])
        return np.vstack([points, along / math.sqrt(self.n_levels)])

    def within_ranges(self, points: Matrix) -> Matrix:
        return np.clip(points, self.low, self.high)

    def of_answers(self, answers: Matrix) -> Matrix:
        return np.where(self._unsized, np.sign(answers) * np.sqrt(np.abs(answers)), answers)

    def answers(self, levels: Matrix) -> Matrix:
        return np.where(self._unsized, levels * np.abs(levels), levels)

    def point_of(self, values: Mapping[str, float]) -> Matrix | None:
        """Return the point of some constants, if they are anywhere near the ranges."""
        answers = [[x.answer_for(values.get(name, x.value))] for name, x in self.movable.items()]
        point = self.origin
        point[: self.n_levels] = self.of_answers(np.array(answers))
        return point if (np.abs(point) <= FURTHEST_KNOWN).all() else None

    def values(self, point: Matrix) -> dict[str, float]:
        """Return all the task's rewards and settings at the levels of one point."""
        answers = np.zeros(len(self.rewards))
        answers[self.outputs] = self.answers(point[: self.n_levels]).ravel()
        return rewards_at(self.rewards, answers.tolist())

    def weights(self, points: Matrix) -> Matrix:
        """Return about what ``values`` would, as [reward, point]."""
        places = (np.clip(points[: self.n_levels], -1, 1) + 1) * GRID
        below = np.minimum(places.astype(int), 2 * GRID - 1)
        left, right = (np.take_along_axis(self._grid, at, axis=1) for at in (below, below + 1))
        weights = np.array([[each.value] for each in self.rewards.values()]).repeat(
            len(points.T), 1
        )
        weights[self.outputs] = left + (places - below) * (right - left)
        return weights

    @cached_property
    def _grid(self) -> Matrix:
        answers = self.answers(np.tile(np.arange(-GRID, GRID + 1) / GRID, (self.n_levels, 1)))
        pairs = zip(self.movable.values(), answers.tolist(), strict=True)
        return np.array([list(map(reward.at, row)) for reward, row in pairs])
