"""Playing many episodes at once, in an environment's own vector form."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from rewardsmith.neat import Generation

from ._episodes import Episode, Indices
from ._ledger import Ledger, readers_of
from ._policy import actor
from ._shaped import Shaping
from ._steps import Steps, entries

type Envs = VectorEnv[Any, Any, Any]

CHUNK_BYTES = 2**18  # of observations, whose terms are then read in one call


class Chunk(NamedTuple):
    """Some steps, with the lane (the environment) of each, and which of them end an episode."""

    steps: Steps
    lanes: Indices
    endings: Indices


def first_episodes(
    envs: Envs, act: Callable[[NDArray[Any]], Any], seed: int, n_envs: int, max_steps: int
) -> Iterator[Chunk]:
    """Yield the steps of one episode in each of the first ``n_envs`` environments.

    An environment whose episode has ended restarts and plays on beside the others, unrecorded.
    """
    width = envs.num_envs
    before = np.array(envs.reset(seed=seed)[0], order="C")
    playing = np.arange(width) < n_envs
    ticks, players = [], [playing]
    ticks_a_chunk = max(CHUNK_BYTES // before.nbytes, 1)
    for n_left in reversed(range(max_steps)):
        actions = act(before)
        after, reward, terminated, truncated, info = envs.step(actions)
        after = np.array(after, order="C")  # a copy: the next step may be written over it
        terminated, truncated = np.array(terminated, np.bool_), np.array(truncated, np.bool_)
        fields = before, actions, after, np.array(reward), terminated, truncated
        ticks.append(Steps(fields, entries(info, width)))
        playing = playing > (terminated | truncated) if n_left else np.zeros_like(playing)
        players.append(playing)
        is_over = not np.count_nonzero(playing)
        if is_over or len(ticks) == ticks_a_chunk:
            flags = np.concatenate(players)
            played = np.flatnonzero(flags[:-width])
            endings = np.flatnonzero(~flags[width:][played])
            yield Chunk(Steps.joined(ticks).take(played), played % width, endings)
            ticks, players = [], [playing]
        if is_over:
            return
        before = after


def play_side_by_side(
    envs: Envs,
    shaping: Shaping,
    rewards: Mapping[str, float],
    generation: Generation,
    genomes: Sequence[int],
    starts: Sequence[int],
) -> list[Episode]:
    """Return as many episodes of each genome as there are seeds, genome by genome.

    A vector environment takes one seed, and draws a different start for each of its episodes.
    """
    players, width = np.repeat(genomes, len(starts)), envs.num_envs
    ledger = Ledger(shaping, rewards, len(players))
    readers, vectorized = readers_of(shaping).values(), shaping.vectorized
    for first in range(0, len(players), width):
        group, seed = players[first : first + width], starts[first // width]
        networks = generation.networks(np.resize(group, width))
        act = actor(networks, width, envs.single_observation_space, envs.single_action_space)
        for steps, lanes, endings in first_episodes(envs, act, seed, len(group), shaping.max_steps):
            episodes = first + lanes
            ledger.pay(episodes, np.array([steps.read(x, vectorized=vectorized) for x in readers]))
            if shaping.success:
                for at, step in zip(episodes[endings], steps.take(endings).each, strict=True):
                    ledger.tally.successes[at] = bool(shaping.success(step))
    return ledger.tally.episodes()
