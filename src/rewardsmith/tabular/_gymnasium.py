"""Reading the transition table ``P`` of a Gymnasium environment."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ._world import Doubles, TabularWorld

if TYPE_CHECKING:
    import gymnasium

N_RESETS = 10_000  # to estimate a start distribution that is not published


def read_environment(env: "gymnasium.Env[Any, Any]") -> TabularWorld:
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


def _time_limit(env: "gymnasium.Env[Any, Any]") -> int | None:
    """Return the shortest limit among the wrappers, and refuse those that make ``P`` untrue."""
    from gymnasium import ActionWrapper, ObservationWrapper, RewardWrapper, Wrapper
    from gymnasium.wrappers import TimeLimit

    limits = []
    while isinstance(env, Wrapper):
        if isinstance(env, ActionWrapper | ObservationWrapper | RewardWrapper):
            raise ValueError(f"the table P knows nothing of the wrapper {type(env).__name__}")
        if isinstance(env, TimeLimit):
            limits.append(env._max_episode_steps)  # `spec` has it only after `gymnasium.make`
        env = env.env
    return min(limits, default=None)


def _start(inner: Any) -> Doubles:
    if hasattr(inner, "initial_state_distrib"):
        return np.asarray(inner.initial_state_distrib)
    starts = [inner.reset(seed=None if count else 0)[0] for count in range(N_RESETS)]
    return np.bincount(starts, minlength=inner.observation_space.n) / N_RESETS
