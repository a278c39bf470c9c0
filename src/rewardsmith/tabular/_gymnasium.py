"""Reading the transition table ``P`` of a Gymnasium environment."""

import copy
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ._world import Doubles, TabularWorld

if TYPE_CHECKING:
    import gymnasium

N_RESETS = 10_000  # to estimate a start distribution that is not published
N_STEPS = 2_000  # to compare a `step` of the user's own with its table
OUTSIDE = "Pass an environment without it, and change rewards with as_table(env).with_reward"


def read_environment(env: gymnasium.Env[Any, Any]) -> TabularWorld:
    """Read ``P[state][action]``: lists of (probability, next, reward, terminated)."""
    time_limit = _time_limit(env)
    inner: Any = env.unwrapped
    if not hasattr(inner, "P"):
        raise ValueError(f"{inner} has no transition table P")
    if getattr(inner, "fickle_passenger", False):
        raise ValueError("Taxi's table P leaves out the fickle passenger")
    try:
        rows = [
            (state, action, probability, next_state, reward, terminated)
            for state in range(inner.observation_space.n)
            for action in range(inner.action_space.n)
            for probability, next_state, reward, terminated in inner.P[state][action]
        ]
        states, actions, probabilities, next_states, rewards, ends = np.array(rows, float).T
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(
            f"{inner} needs Discrete spaces that start at 0, and for each state and action a list "
            f"P[state][action] of (probability, next state, reward, terminated): {error!r}"
        ) from None
    _check_methods(inner)
    return TabularWorld(
        state=states,
        action=actions,
        next_state=next_states,
        probability=probabilities,
        reward=rewards,
        terminated=ends,
        start=_start(inner),
        time_limit=time_limit,
    )


def _time_limit(env: gymnasium.Env[Any, Any]) -> int | None:
    """Return the shortest limit among the wrappers, and refuse those that make ``P`` untrue."""
    from gymnasium import Wrapper, wrappers

    watchers = (
        *(Wrapper, wrappers.TimeLimit, wrappers.OrderEnforcing, wrappers.PassiveEnvChecker),
        *(wrappers.Autoreset, wrappers.RecordEpisodeStatistics, wrappers.RecordVideo),
        *(wrappers.RenderCollection, wrappers.HumanRendering),
    )
    limits = []
    while isinstance(env, Wrapper):
        for method in ("step", "reset"):
            if _definers(env, method)[0] not in watchers:
                raise ValueError(
                    f"the table P knows nothing of the wrapper {type(env).__name__}, which has a "
                    f"{method} of its own. {OUTSIDE}"
                )
        if isinstance(env, wrappers.TimeLimit):
            limits.append(env._max_episode_steps)  # `spec` has it only after `gymnasium.make`
        env = env.env
    return min(limits, default=None)


def _definers(env: object, method: str) -> list[type]:
    """Return the classes that define a method, from the one in force back."""
    return [each for each in type(env).__mro__ if method in vars(each)]


def _check_methods(inner: Any) -> None:
    """Refuse a ``step`` or a ``reset`` that is not the one that ``P`` describes."""
    for method in ("step", "reset"):
        classes = _definers(inner, method)
        if any(each.__module__.startswith("gymnasium.envs.") for each in classes[1:]):
            raise ValueError(
                f"the table P knows nothing of {classes[0].__name__}.{method}, which replaces "
                f"Gymnasium's. {OUTSIDE}"
            )
    if any(not each.__module__.startswith("gymnasium.") for each in _definers(inner, "step")):
        _check_steps(_unseen_copy(inner))


def _check_steps(inner: Any) -> None:
    state, _ = inner.reset(seed=0)
    for action in np.random.default_rng(0).integers(inner.action_space.n, size=N_STEPS).tolist():
        after, reward, terminated, truncated, _ = inner.step(action)
        if not any(
            probability > 0
            and (next_state, bool(ends)) == (after, bool(terminated))
            and math.isclose(paid, reward, rel_tol=1e-5)
            for probability, next_state, paid, ends in inner.P[state][action]
        ):
            raise ValueError(
                f"action {action} in state {state} gave state {after}, reward {reward} and "
                f"terminated={terminated}, which is not in the table P[{state}][{action}]"
            )
        state = inner.reset()[0] if terminated or truncated else after


def _start(inner: Any) -> Doubles:
    if hasattr(inner, "initial_state_distrib"):
        return np.asarray(inner.initial_state_distrib)
    inner = _unseen_copy(inner)
    starts = [inner.reset(seed=None if count else 0)[0] for count in range(N_RESETS)]
    return np.bincount(starts, minlength=inner.observation_space.n) / N_RESETS


def _unseen_copy(inner: Any) -> Any:
    """Return a copy to play in, which draws nothing and leaves the user's seed as it is."""
    twin = copy.copy(inner)
    twin.render_mode = None
    return twin
