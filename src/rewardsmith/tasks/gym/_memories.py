"""What a Stable-Baselines3 model keeps in reward units, and how each follows a change of them."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from stable_baselines3 import HerReplayBuffer
from stable_baselines3.common.running_mean_std import RunningMeanStd

type Doubles = NDArray[np.float64]

UNDERFLOW = float(np.finfo(np.float32).tiny)  # below this, float32 loses digits


class Memory(Protocol):
    is_preloaded: bool  # with rewards from before the training, whose terms are unknown

    def add(self, terms: Doubles, dones: NDArray[np.bool_]) -> None:
        """Take one step's terms, as [environment, term]."""

    def rescore(self, old: Doubles, new: Doubles) -> None:
        """Become what it would be if the new weights had been paid from the start."""

    def clear(self) -> None: ...


class Replay:
    """A replay buffer, with the terms of each reward in it."""

    def __init__(self, buffer: Any, n_terms: int) -> None:
        self.is_preloaded = buffer.size() > 0
        self._buffer = buffer
        self._terms = np.zeros((*buffer.rewards.shape, n_terms), np.float32)

    def add(self, terms: Doubles, dones: NDArray[np.bool_]) -> None:
        self._terms[self._buffer.pos] = terms  # callbacks run just before the step is stored

    def rescore(self, old: Doubles, new: Doubles) -> None:
        size = self._buffer.size()
        terms, rewards = self._terms[:size], self._buffer.rewards[:size]
        rounding = 1e-4 * (np.abs(terms) @ np.abs(old)) + UNDERFLOW * (1 + np.abs(old).sum())
        if (np.abs(terms @ old - rewards) > rounding).any():
            raise ValueError(
                "the replay buffer holds rewards that are not the weighted terms, so it cannot "
                'be rescored. Remove the wrapper that changes them, or pass memory="clear".'
            )
        rewards[:] = terms @ new

    def clear(self) -> None:
        self._buffer.reset()


class Normaliser:
    """A ``VecNormalize``, with the moments of each term's discounted return.

    Its statistics are the mean and variance of a weighted sum of those returns, so the first and
    second moments give them for any weights.
    """

    def __init__(self, wrapper: Any, n_terms: int) -> None:
        self.is_preloaded = wrapper.ret_rms.count >= 1
        self._wrapper = wrapper
        self._prior = wrapper.ret_rms.copy()
        self._returns = np.zeros((wrapper.num_envs, n_terms))
        self._sums = np.zeros(n_terms)
        self._products = np.zeros((n_terms, n_terms))

    def add(self, terms: Doubles, dones: NDArray[np.bool_]) -> None:
        self._returns = self._returns * self._wrapper.gamma + terms
        self._sums += self._returns.sum(axis=0)
        self._products += self._returns.T @ self._returns
        self._returns[dones] = 0

    def rescore(self, old: Doubles, new: Doubles) -> None:
        statistics = self._wrapper.ret_rms
        mean, variance = self._moments(old)
        size = np.sqrt(variance + mean**2)  # the mean alone may be 0 by cancellation
        gaps = mean - statistics.mean, np.sqrt(variance) - np.sqrt(statistics.var)
        if np.abs(gaps).max() > 1e-3 * size:
            raise ValueError(
                "VecNormalize's statistics are not those of the weighted terms, so they cannot be "
                'rescored. Remove the wrapper that changes the rewards, or pass memory="clear".'
            )
        statistics.mean, statistics.var = self._moments(new)
        self._wrapper.returns = self._returns @ new

    def _moments(self, weights: Doubles) -> tuple[float, float]:
        prior, count = self._prior, self._wrapper.ret_rms.count
        mean = (prior.count * prior.mean + self._sums @ weights) / count
        squares = prior.count * (prior.var + prior.mean**2) + weights @ self._products @ weights
        return mean, max(squares / count - mean**2, 0.0)

    def clear(self) -> None:
        self._wrapper.ret_rms = RunningMeanStd(shape=())
        self._wrapper.returns[:] = 0


def memories_of(model: Any, n_terms: int, policy: str) -> list[Memory]:
    """Return the model's memories that must follow the rewards under this ``memory`` setting."""
    buffer = getattr(model, "replay_buffer", None)
    wrapper = model.get_vec_normalize_env()
    if isinstance(buffer, HerReplayBuffer):
        raise ValueError("HerReplayBuffer computes its own rewards, which a schedule cannot set")
    if policy == "keep":
        return []
    found: dict[str, Memory] = {}
    if buffer is not None:
        found["replay buffer"] = Replay(buffer, n_terms)
    if wrapper is not None and wrapper.norm_reward:
        if not wrapper.training:
            raise ValueError(
                "VecNormalize is frozen, so its statistics would go stale when the rewards "
                'change. Pass memory="keep" if that is meant.'
            )
        found["reward normaliser"] = Normaliser(wrapper, n_terms)
    if found and policy == "rescore" and not n_terms:
        raise ValueError(
            f"the model's {' and '.join(found)} would go stale when the rewards change, and "
            'set_rewards gives no terms to rescore from. Pass memory="clear" or memory="keep".'
        )
    for name, memory in found.items():
        if policy == "rescore" and memory.is_preloaded:
            raise ValueError(
                f"the model's {name} was filled before the training, with rewards whose terms are "
                'unknown, so it cannot be rescored. Pass memory="keep" to use them as they are.'
            )
    return list(found.values())
