"""A NEAT genome that acts in an environment's own spaces."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from rewardsmith.neat import Genome

Space = spaces.Space[Any]


class Decoder(NamedTuple):
    """Turns a network's outputs, read as running from 0 to 1, into an action."""

    n_outputs: int
    decode: Callable[[Sequence[float]], Any]


class Policy:
    """Call it with an observation to get the genome's action."""

    def __init__(self, genome: Genome, observation_space: Space, action_space: Space) -> None:
        self.genome = genome
        self._spaces = observation_space, action_space
        self._network = genome.network()
        self._encode = encoder(observation_space)
        self._decode = decoder(action_space).decode

    def __reduce__(self) -> tuple[Any, ...]:
        return Policy, (self.genome, *self._spaces)

    def __call__(self, observation: Any) -> Any:
        return self._decode(self._network.activate(self._encode(observation)))

    def reset(self) -> None:
        """Make a recurrent genome forget the last episode."""
        self._network.reset()


def encoder(space: Space) -> Callable[[Any], list[float]]:
    """Return the function that turns an observation into a network's inputs."""
    if not space.is_np_flattenable:
        raise ValueError(f"NEAT needs observations of a fixed size, which {space} does not have")
    flatten = spaces.flatten.dispatch(type(space))
    return lambda observation: np.asarray(flatten(space, observation)).tolist()


def decoder(space: Space) -> Decoder:
    if isinstance(space, spaces.Discrete):
        return Decoder(int(space.n), lambda outputs: space.start + outputs.index(max(outputs)))
    if isinstance(space, spaces.Box):
        return Decoder(math.prod(space.shape), _box(space))
    if isinstance(space, spaces.MultiBinary):
        return Decoder(
            math.prod(space.shape),
            lambda outputs: (np.reshape(outputs, space.shape) > 0.5).astype(space.dtype),
        )
    if isinstance(space, spaces.MultiDiscrete):
        choices = [spaces.Discrete(n) for n in space.nvec.flat]
        return _joined(
            choices, lambda picks: np.array(picks, space.dtype).reshape(space.shape) + space.start
        )
    if isinstance(space, spaces.Tuple):
        return _joined(space.spaces, tuple)
    if isinstance(space, spaces.Dict):
        return _joined(list(space.values()), lambda parts: dict(zip(space, parts, strict=True)))
    raise ValueError(
        f"NEAT acts in Discrete, Box, MultiDiscrete and MultiBinary spaces, and in a Tuple or "
        f"Dict of them, not in {space}"
    )


def _box(space: spaces.Box) -> Callable[[Sequence[float]], Any]:
    """Stretch outputs over the box. An open side lies 2 from the other, or at ±1 if both are."""
    low, high = space.low.astype(np.float64), space.high.astype(np.float64)
    low = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high - 2, -1))
    high = np.where(np.isfinite(high), high, low + 2)
    span = high - low
    is_whole = not np.issubdtype(space.dtype, np.floating)

    def decode(outputs: Sequence[float]) -> Any:
        action = low + np.reshape(outputs, space.shape) * span
        action = np.fmin(np.fmax(action, space.low), space.high)
        return np.asarray(np.rint(action) if is_whole else action, space.dtype)

    return decode


def _joined(parts: Sequence[Space], join: Callable[[list[Any]], Any]) -> Decoder:
    decoders = [decoder(part) for part in parts]
    ends = np.cumsum([each.n_outputs for each in decoders]).tolist()

    def decode(outputs: Sequence[float]) -> Any:
        pairs = zip(decoders, ends, strict=True)
        return join([each.decode(outputs[end - each.n_outputs : end]) for each, end in pairs])

    return Decoder(ends[-1], decode)
