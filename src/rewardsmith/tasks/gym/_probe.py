"""Trying an environment with random actions, to find mistakes before any training does."""

import copy
import logging
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing
from time import monotonic

import gymnasium
from gymnasium.wrappers import NormalizeObservation, NormalizeReward

from ._shaped import Setter, Shaping, check_sum, differ
from ._terms import Env, Step, keys_of, number, paid_for, snapshot

PROBE_SEED = 0
QUIET_SECONDS = 3


class Probe:
    """Plays ``count`` random steps at a time, and says so if that is slow."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._n_rounds = 0
        self._quiet_since = monotonic()

    def steps(self, env: Env) -> Iterator[Step]:
        """Yield the same steps each time, if the environment follows its seed."""
        self._n_rounds += 1
        actions = copy.deepcopy(env.action_space)  # which the environment may draw from itself
        actions.seed(PROBE_SEED)
        observation = snapshot(env.reset(seed=PROBE_SEED)[0])
        for index in range(self.count):
            self._show_life(index)
            action = actions.sample()
            after, reward, terminated, truncated, info = env.step(action)
            yield Step(observation, action, after, reward, terminated, truncated, dict(info), env)
            observation = snapshot(env.reset()[0] if terminated or truncated else after)

    def steps_until(self, env: Env, keys: Collection[str]) -> list[Step]:
        """Return the first step, and as many more as it takes to meet these keys of ``info``."""
        seen, missing = [], set(keys)
        for step in self.steps(env):
            seen.append(step)
            if not (missing := missing - keys_of(step).keys()):
                break
        return seen

    def _show_life(self, index: int) -> None:
        if monotonic() - self._quiet_since >= QUIET_SECONDS:
            self._quiet_since = monotonic()
            logging.getLogger(__name__).warning(
                "Checking the environment with random actions: round %d, step %d of %d "
                "(probe_steps).",
                self._n_rounds,
                index + 1,
                self.count,
            )


def made_by(make: Callable[[], Env]) -> Env:
    env = make()
    if not isinstance(env, gymnasium.Env):
        raise ValueError(f"env must make one gymnasium.Env, not {env!r}")
    if any(isinstance(x, NormalizeObservation) and x.update_running_mean for x in _wrappers(env)):
        env.close()
        raise ValueError(
            "the environment is wrapped in NormalizeObservation, whose statistics end with a "
            "training, so the policy would not play as it was scored. Give it fixed obs_rms and "
            "set update_running_mean = False, use RescaleObservation, or with GymSB3 wrap the "
            "VecEnv in VecNormalize, which stays with the model."
        )
    return env


def check_terms(shaping: Shaping, env: Env, probe: Probe) -> None:
    """Read every term on live steps, because a function may look into the environment."""
    for step in probe.steps(env):
        terms = [number(f"the term {name}", read(step)) for name, read in shaping.terms.items()]
        for name, read in shaping.signals.items():
            number(f"the signal {name}", read(step))
        number("score", shaping.score(step))
        if shaping.checked:
            check_sum(shaping.hand_tuned, terms, paid_for(step))


def check_setter(shaping: Shaping, setter: Setter, probe: Probe, *, replace: bool) -> None:
    """Play the same steps under several settings, to see what the setter does and does not move."""

    def play(rewards: Mapping[str, float] | None) -> list[tuple[float, float]]:
        with closing(shaping.make()) as env:
            _refuse_normaliser(env)
            if rewards is not None:
                setter(env, dict(rewards))
            return [(paid_for(step), float(shaping.score(step))) for step in probe.steps(env)]

    def gap(others: list[tuple[float, float]], column: int) -> tuple[float, float] | None:
        pairs = ((a[column], b[column]) for a, b in zip(baseline, others, strict=True))
        return next((pair for pair in pairs if differ(*pair)), None)

    baseline = play(shaping.hand_tuned)
    again = play(shaping.hand_tuned)
    if gap(again, 0) or gap(again, 1):
        if replace:
            return
        raise ValueError(
            "the environment does not follow its seed, so the hand-tuned rewards cannot be "
            "checked against its own. To make them the baseline unchecked, pass replace=True."
        )
    if not replace and (paid := gap(play(None), 0)):
        raise ValueError(
            f"the hand-tuned rewards are not the environment's: it paid {paid[1]:g} for a step as "
            f"it was made, but {paid[0]:g} once set_rewards had set them. To make them the "
            "baseline anyway, pass replace=True."
        )
    idle = []
    for name, value in shaping.hand_tuned.items():
        moved = play({**shaping.hand_tuned, name: 2 * value or 1.0})
        if gap(moved, 1):
            raise ValueError(
                f"the score changes with the reward {name}, so the search could raise it by "
                "paying more. Score something that the rewards do not enter."
            )
        if not gap(moved, 0):
            idle.append(name)
    if idle:
        warnings.warn(
            f"in {probe.count:,} random steps, set_rewards changed nothing that was paid for "
            f"{', '.join(idle)}. Unless that is rarely earned, it sets the wrong attribute.",
            stacklevel=3,
        )


def _refuse_normaliser(env: Env) -> None:
    if any(isinstance(each, NormalizeReward) for each in _wrappers(env)):
        raise ValueError(
            "the environment is wrapped in NormalizeReward, whose statistics would go stale "
            "when the rewards change. Leave it out; GymSB3 keeps a VecNormalize up to date."
        )


def _wrappers(env: Env) -> Iterator[Env]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env
