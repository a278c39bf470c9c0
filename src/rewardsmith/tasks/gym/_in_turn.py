"""Playing episodes one after another, in a single environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rewardsmith.neat import Generation

from ._episodes import Episode
from ._ledger import Ledger, readers_of
from ._policy import decoder, encoder
from ._shaped import Shaping
from ._terms import Env, Step, snapshot

UNPAID_READINGS = 2**16  # which wait to be paid for together


def play_in_turn(
    env: Env,
    shaping: Shaping,
    rewards: Mapping[str, float],
    generation: Generation,
    genomes: Sequence[int],
    starts: Sequence[int],
) -> list[Episode]:
    """Return an episode of each genome from each seed, genome by genome."""
    ledger = Ledger(shaping, rewards, len(genomes) * len(starts))
    readers = tuple(readers_of(shaping).values())
    encode, decode = encoder(env.observation_space), decoder(env.action_space).decode
    advance, make = env.step, tuple.__new__  # which takes half the time of a call to `Step`
    readings: list[float] = []
    lengths: list[int] = []
    n_played = 0

    def pay() -> None:
        episodes = np.repeat(np.arange(n_played - len(lengths), n_played), lengths)
        ledger.pay(episodes, np.array(readings).reshape(-1, len(readers)).T)
        readings.clear()
        lengths.clear()

    for network in map(generation.network, genomes):
        activate, note = network.activate, readings.append
        for seed in starts:
            network.reset()
            before, n_earlier = snapshot(env.reset(seed=seed)[0]), len(readings)
            for _ in range(shaping.max_steps):
                action: Any = decode(activate(encode(before)))
                after, reward, terminated, truncated, info = advance(action)
                step = make(Step, (before, action, after, reward, terminated, truncated, info, env))
                for read in readers:
                    note(float(read(step)))
                if terminated or truncated:
                    break
                before = snapshot(after)
            if shaping.success:
                ledger.tally.successes[n_played] = bool(shaping.success(step))
            lengths.append((len(readings) - n_earlier) // len(readers))
            n_played += 1
            if len(readings) >= UNPAID_READINGS:
                pay()
    pay()
    return ledger.tally.episodes()
