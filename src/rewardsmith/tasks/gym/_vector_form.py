"""Finding out whether an environment's vector form can stand in for it."""

import logging
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode

from ._episodes import Doubles
from ._ledger import readers_of
from ._probe import PROBE_SEED, Probe
from ._shaped import TOLERANCE, Shaping
from ._side_by_side import Envs, first_episodes
from ._steps import EnvironmentNeeded, Steps
from ._terms import Env, Reader, snapshot


def vector_form(shaping: Shaping, env: Env, probe: Probe) -> Callable[[int], Envs] | None:
    """Return the maker of a registered environment's vector form, if that plays as it does.

    A vector of one must repeat a random episode: its observations, its ending and its terms.

    Raises:
        ValueError: A function that is said to be vectorized reads arrays otherwise than steps.
    """
    spec = env.spec
    if not (spec and spec.vector_entry_point) or shaping.setter:
        return None
    make = partial(gymnasium.make_vec, spec, vectorization_mode="vector_entry_point")
    readers = readers_of(shaping)
    try:
        with closing(make(1)) as envs:
            _check_kind(envs, env)
            steps, readings = _repeat(envs, env, probe, readers)
    except (Exception, EnvironmentNeeded) as error:  # whatever it is, the single form does without
        logging.getLogger(__name__).info("The vector form of %s is not used: %r", spec.id, error)
        return None
    if shaping.vectorized:
        for (what, reader), wanted in zip(readers.items(), readings, strict=True):
            _check_vectorized(what, reader, steps, wanted)
    return make


def _check_kind(envs: Envs, env: Env) -> None:
    seen, acted = envs.single_observation_space, envs.single_action_space
    if (seen, acted) != (env.observation_space, env.action_space):
        raise ValueError("its spaces are not the environment's")
    if not isinstance(seen, spaces.Box) or acted.shape is None:
        raise ValueError("its observations are not a Box, or its actions are not an array")
    if envs.metadata.get("autoreset_mode") is not AutoresetMode.NEXT_STEP:
        raise ValueError("it does not restart an episode on the step after its last")


def _repeat(
    envs: Envs, env: Env, probe: Probe, readers: dict[str, Reader]
) -> tuple[Steps, Doubles]:
    """Play an episode in both forms, and return its steps with ``readings[reader, step]``."""
    alone, readings = [], []
    for step in probe.steps(env):
        alone.append(snapshot(step[:6]))
        readings.append([float(read(step)) for read in readers.values()])
        if step.terminated or step.truncated:
            break
    fields = [np.array(field) for field in zip(*alone, strict=True)]
    actions = iter(fields[1][:, np.newaxis])
    chunks = first_episodes(envs, lambda _: next(actions), PROBE_SEED, 1, len(alone))
    steps = Steps.joined([chunk.steps for chunk in chunks])
    if not all(map(_agree, steps.fields, fields, strict=False)):
        raise ValueError("it plays otherwise than the environment")
    wanted = np.array(readings).T
    backwards = steps.take(np.arange(len(steps))[::-1])  # which shows a term that keeps a state
    for (what, reader), values in zip(readers.items(), wanted, strict=True):
        if not _agree(backwards.read(reader, vectorized=False)[::-1], values):
            raise ValueError(f"{what} is not the same there")
    return steps, wanted


def _check_vectorized(what: str, reader: Reader, steps: Steps, wanted: Doubles) -> None:
    advice = (
        f"with vectorized=True, {what} must give an array of steps what it gives each of them. "
        "Index from the last axis, as in step.observation[..., 2], and use np.where for `if`"
    )
    try:
        values = steps.read(reader, vectorized=True)
    except (ValueError, TypeError, IndexError, EnvironmentNeeded) as error:
        raise ValueError(f"{advice} ({error!r})") from error
    if not _agree(values, wanted):
        raise ValueError(advice)


def _agree(ours: Any, theirs: Any) -> bool:
    return ours.shape == theirs.shape and np.allclose(ours, theirs, TOLERANCE, equal_nan=True)
