"""A task of the suite, and the measure of an answer to it."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

import rewardsmith as rs

FIRST_FRESH_SEED = 2**30  # a search must train on lower seeds
BEST = Path(__file__).with_name("best.json")


@dataclass(frozen=True, eq=False)
class Problem:
    """A learner on a world. Weights are arrays, in the order of `rewards`."""

    name: str
    rewards: dict[str, float | rs.Reward]
    generations: int
    learn: Callable  # (weights, rng, generations) -> scores, terms
    n_fresh_seeds: int  # enough for a standard error of about 0.03 in a share

    def train(self, weights: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return `scores[generation]` and the unweighted `terms[generation, reward]`.

        Both are means over the same episodes, and NaN from where a training diverged.
        """
        weights = np.array(weights, dtype=float)
        if weights.shape != (len(self.rewards),) or not np.isfinite(weights).all():
            raise ValueError(f"{self.name} takes {len(self.rewards)} finite weights, not {weights}")
        return self.learn(weights, np.random.default_rng(seed), self.generations)

    def objective(self, weights: np.ndarray, seed: int) -> float:
        """Return the mean of a training's scores with weights 1, 2, 3..., or NaN if it diverged."""
        counts = np.arange(1, self.generations + 1)
        return float(self.train(weights, seed)[0] @ counts / counts.sum())

    def objectives(self, weights: np.ndarray, seeds: Iterable[int]) -> np.ndarray:
        return np.array([self.objective(weights, seed) for seed in seeds])

    def gains(self, weights: np.ndarray, seeds: range) -> np.ndarray:
        """Return the gain over the hand-tuned rewards on each seed.

        A failed training counts as the worst that finished on either side.
        """
        answer, baseline = worst_for_failed(
            [_remembered(self, tuple(each), seeds) for each in (weights, self.hand_tuned)]
        )
        return answer - baseline

    def share(self, weights: np.ndarray, eighth: int | None = None) -> float:
        """Return the mean gain on the fresh seeds, as a share of the best known.

        Over all eight `eighth`s of those seeds, that averages to the same at an eighth of the cost.
        """
        seeds, part = self.fresh_seeds, slice(None) if eighth is None else slice(eighth, None, 8)
        answer = _remembered(self, tuple(weights), seeds[part])
        gains = answer - _remembered(self, tuple(self.hand_tuned), seeds)[part]
        if np.isnan(gains).any():  # a failure counts as the worst on any of the seeds
            gains = self.gains(weights, seeds)[part]
        return float(gains.mean() / self.best_gain)

    def at(self, point: np.ndarray) -> np.ndarray:
        """Return the weights at a point of [-1, 1]^n, whose centre is the hand-tuned rewards."""
        return np.array([each.at(float(t)) for each, t in zip(self.ranges, point, strict=True)])

    @cached_property
    def ranges(self) -> list[rs.Reward]:
        return [x if isinstance(x, rs.Reward) else rs.Reward(x) for x in self.rewards.values()]

    @property
    def hand_tuned(self) -> np.ndarray:
        return np.array([each.value for each in self.ranges], dtype=float)

    @cached_property
    def best_gain(self) -> float:
        return json.loads(BEST.read_text())["tasks"][self.name]["gain"]

    @property
    def fresh_seeds(self) -> range:
        return range(FIRST_FRESH_SEED, FIRST_FRESH_SEED + self.n_fresh_seeds)


_remembered = lru_cache(1024)(Problem.objectives)


def worst_for_failed(objectives) -> np.ndarray:
    """Return the objectives with the least of them in place of each NaN."""
    return np.where(np.isnan(objectives), np.nanmin(objectives), objectives)
