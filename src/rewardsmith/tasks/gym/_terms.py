"""Terms: the ways in which a user names a number that each step of an environment gives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from rewardsmith import _checks

type Env = gymnasium.Env[Any, Any]


class Step(NamedTuple):
    """One step of an environment, as a term's function is given it.

    In a ``vectorized`` task it may hold many steps: each field, and each value in ``info``, is
    then an array with the steps along its first axis.

    Attributes:
        observation: What the action was chosen from.
        reward: What the environment itself paid.
        env: The environment, just after the step.
    """

    observation: Any
    action: Any
    next_observation: Any
    reward: Any
    terminated: bool
    truncated: bool
    info: dict[str, Any]
    env: Env


# A key of `info` (nested ones joined by dots), an index into a vector reward, or a function.
type Term = str | int | Callable[[Step], Any]
type Reader = Callable[[Step], Any]


@dataclass(frozen=True)
class InfoKey:
    """Reads ``info`` along a path. A step that leaves the key out counts as 0."""

    path: tuple[Any, ...]

    def __call__(self, step: Step) -> Any:
        value = step.info
        for key in self.path:
            if key not in value:
                return 0.0
            value = value[key]
        return value


@dataclass(frozen=True)
class RewardPart:
    position: int

    def __call__(self, step: Step) -> Any:
        return np.asarray(step.reward).T[self.position]


def reader(what: str, term: Term, seen: Sequence[Step]) -> Reader:
    """Return the function that reads a term, which must occur in the steps that were seen."""
    if isinstance(term, str):
        paths = {key: path for step in seen for key, path in keys_of(step).items()}
        if term not in paths:
            raise ValueError(
                f"{what}: {_checks.unknown('key of info', term, paths)} "
                f"({len(seen):,} random steps never gave it; a function of the step can read a "
                "rare key with step.info.get)"
            )
        return InfoKey(paths[term])
    if isinstance(term, int):
        if np.ndim(seen[0].reward) != 1:
            raise ValueError(f"{what} is part {term} of a vector reward, but the reward is not one")
        return RewardPart(_checks.whole(f"the index for {what}", term, 0, len(seen[0].reward) - 1))
    if not callable(term):
        raise ValueError(
            f"{what} must be a key of info, an index into a vector reward or a function of a "
            f"step, not {term!r}"
        )
    return term


def number(what: str, value: object) -> float:
    """Return what a term gave for a step, if it is one number."""
    array = np.asarray(value)
    if array.ndim or array.dtype.kind not in "biuf":
        raise ValueError(f"{what} must give one number for each step, not {value!r}")
    return float(array)


def paid_for(step: Step) -> float:
    """Return the environment's own reward, which it may give as an array of one."""
    reward = step.reward
    return reward if type(reward) is float else float(np.asarray(reward).item())


def snapshot(observation: Any) -> Any:
    """Copy an observation, since an environment may write the next one over it."""
    return observation.copy() if type(observation) is np.ndarray else deepcopy(observation)


def keys_of(step: Step) -> dict[str, tuple[Any, ...]]:
    """Return the path to each value in ``info``, by the term that names it."""
    return {".".join(map(str, path)): path for path in _paths(step.info)}


def _paths(info: Mapping[Any, Any]) -> Iterator[tuple[Any, ...]]:
    for key, value in info.items():
        if isinstance(value, Mapping):
            yield from ((key, *rest) for rest in _paths(value))
        else:
            yield (key,)
