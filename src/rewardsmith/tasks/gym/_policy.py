"""A NEAT genome that acts in an environment's own spaces."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, starmap
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsFloat, SupportsInt

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rewardsmith.kernels import core
from rewardsmith.neat import Genome

if TYPE_CHECKING:
    from rewardsmith.kernels._core import ActionRule, NetworkBatch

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
    if isinstance(space, spaces.Box):  # what `flatten` does, in half the time
        dtype = space.dtype
        return lambda observation: np.asarray(observation, dtype).ravel().tolist()
    flatten = spaces.flatten.dispatch(type(space))
    return lambda observation: np.asarray(flatten(space, observation)).tolist()


def decoder(space: Space) -> Decoder:
    rules = core.ActionRules(_rules(space))
    apply, assemble = rules.apply, _assembler(space)
    return Decoder(rules.n_outputs, lambda outputs: assemble(apply(outputs)))


def actor(
    networks: NetworkBatch, count: int, observation_space: Space, action_space: Space
) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """Return the function from each network's observation, in a ``Box``, to its action."""
    listed = _rules(action_space)
    rules = core.ActionRules(listed)
    outputs = np.empty((count, rules.n_outputs), np.float32)
    numbers = np.empty((count, len(listed)))
    actions = numbers.reshape(count, *action_space.shape or ())

    def act(observations: NDArray[Any]) -> NDArray[Any]:
        inputs = np.asarray(observations, observation_space.dtype).reshape(count, -1)
        networks.activate(np.ascontiguousarray(inputs, np.float32), outputs)
        rules.apply_to_rows(outputs, numbers)
        return actions.astype(action_space.dtype)

    return act


def _rules(space: Space) -> list[ActionRule]:
    """Return how outputs make each number of an action."""
    if isinstance(space, spaces.Discrete):
        return [_choice(space.n, space.start)]
    if isinstance(space, spaces.MultiDiscrete):
        return list(map(_choice, space.nvec.flat, space.start.flat, strict=True))
    if isinstance(space, spaces.Box):
        is_whole = not np.issubdtype(space.dtype, np.floating)
        bounds = zip(map(float, space.low.flat), map(float, space.high.flat), strict=True)
        return [_stretch(low, high, is_whole=is_whole) for low, high in bounds]
    if isinstance(space, spaces.MultiBinary):
        return [_stretch(0, 1, is_whole=True)] * math.prod(space.shape)
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return [rule for part in _parts(space) for rule in _rules(part)]
    raise ValueError(
        f"NEAT acts in Discrete, Box, MultiDiscrete and MultiBinary spaces, and in a Tuple or "
        f"Dict of them, not in {space}"
    )


def _choice(n_choices: SupportsInt, start: SupportsFloat) -> ActionRule:
    return _stretch(0, 0, is_whole=True) | {"n_choices": int(n_choices), "start": float(start)}


def _stretch(low: float, high: float, *, is_whole: bool) -> ActionRule:
    """Stretch an output between bounds. An open one lies 2 from the other, or at ±1 if both are."""
    start = low if math.isfinite(low) else high - 2 if math.isfinite(high) else -1
    span = (high if math.isfinite(high) else start + 2) - start
    return {
        "n_choices": 0,
        "start": start,
        "span": span,
        "low": low,
        "high": high,
        "is_whole": is_whole,
    }


def _assembler(space: Space) -> Callable[[list[float]], Any]:
    """Return the function that makes an action of its numbers."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = _parts(space)
        bounds = pairwise(accumulate((len(_rules(part)) for part in parts), initial=0))
        pieces = list(zip(map(_assembler, parts), starmap(slice, bounds), strict=True))

        def join(numbers: list[float]) -> Any:
            actions = tuple(assemble(numbers[piece]) for assemble, piece in pieces)
            is_named = isinstance(space, spaces.Dict)
            return dict(zip(space, actions, strict=True)) if is_named else actions

        return join
    dtype, shape = np.dtype(space.dtype), space.shape or ()
    if isinstance(space, spaces.Discrete):
        return lambda numbers: dtype.type(int(numbers[0]))
    if len(shape) == 1:
        return lambda numbers: np.array(numbers, dtype)
    return lambda numbers: np.array(numbers, dtype).reshape(shape)


def _parts(space: spaces.Tuple[Any] | spaces.Dict) -> list[Space]:
    return list(space.values() if isinstance(space, spaces.Dict) else space)
