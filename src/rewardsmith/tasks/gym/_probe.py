"""Trying an environment with random actions, to find mistakes before any training does."""

import copy
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing

import gymnasium
from gymnasium.wrappers import NormalizeReward

from ._shaped import Setter, Shaping, differ
from ._terms import Env, Step

PROBE_SEED = 0


def random_steps(env: Env, count: int) -> Iterator[Step]:
    """Yield the same random steps each time, if the environment follows its seed."""
    actions = copy.deepcopy(env.action_space)  # which the environment may draw from itself
    actions.seed(PROBE_SEED)
    observation, _ = env.reset(seed=PROBE_SEED)
    for _ in range(count):
        action = actions.sample()
        after, reward, terminated, truncated, info = env.step(action)
        yield Step(observation, action, after, reward, terminated, truncated, dict(info), env)
        observation = env.reset()[0] if terminated or truncated else after


def made_by(make: Callable[[], Env]) -> Env:
    env = make()
    if not isinstance(env, gymnasium.Env):
        raise ValueError(f"env must make one gymnasium.Env, not {env!r}")
    return env


def check_setter(shaping: Shaping, setter: Setter, count: int, *, replace: bool) -> None:
    """Play the same steps under several settings, to see what the setter does and does not move."""

    def play(rewards: Mapping[str, float] | None) -> list[tuple[float, float]]:
        with closing(shaping.make()) as env:
            _refuse_normaliser(env)
            if rewards is not None:
                setter(env, dict(rewards))
            steps = random_steps(env, count)
            return [(float(step.reward), float(shaping.score(step))) for step in steps]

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
                f"the score changes with the reward {name}, so a controller could raise it by "
                "paying more. Score something that the rewards do not enter."
            )
        if not gap(moved, 0):
            idle.append(name)
    if idle:
        warnings.warn(
            f"in {count:,} random steps, set_rewards changed nothing that was paid for "
            f"{', '.join(idle)}. Unless that is rarely earned, it sets the wrong attribute.",
            stacklevel=3,
        )


def _refuse_normaliser(env: Env) -> None:
    while isinstance(env, gymnasium.Wrapper):
        if isinstance(env, NormalizeReward):
            raise ValueError(
                "the environment is wrapped in NormalizeReward, whose statistics would go stale "
                "when the rewards change. Leave it out; GymSB3 keeps a VecNormalize up to date."
            )
        env = env.env
