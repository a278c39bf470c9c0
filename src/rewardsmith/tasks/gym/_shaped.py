"""The wrapper that pays a schedule's rewards and measures the true objective."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import mul
from typing import Any, Self

import gymnasium
import numpy as np

from rewardsmith.tasks import Bonus

from ._episodes import Episode, Tally
from ._terms import Env, Reader, Step, paid_for, snapshot

TERMS_KEY = "rewardsmith_terms"  # in every step's info: its unweighted terms
EPISODE_KEY = "rewardsmith_episode"  # in the last step's info: the Episode
RENDER_MODE = "rgb_array"
TOLERANCE = 1e-5  # of the terms' size; many environments pay in float32

type Setter = Callable[[Env, dict[str, float]], object]


def total(values: Sequence[float]) -> float:
    """Add in order. Unlike ``math.fsum``, this lets infinities through to fail the trial."""
    result = 0.0
    for value in values:
        result += value
    return result


def mean(values: Sequence[float]) -> float:
    return total(values) / len(values)


@dataclass(frozen=True, kw_only=True)
class Shaping:
    """How to make a user's environment, pay it and score it.

    Attributes:
        terms: By reward, in the order of ``hand_tuned``; empty if there is a ``setter``.
        checked: Whether the hand-tuned sum of each step's terms must be what the environment paid.
        vectorized: Whether the functions among the terms and the score also read arrays of steps.
        bonus: A training's program, which is paid from the ``signals``.
    """

    make: Callable[[], Env]
    hand_tuned: Mapping[str, float]
    terms: Mapping[str, Reader]
    setter: Setter | None
    score: Reader
    score_over: str
    success: Reader | None
    checked: bool
    max_steps: int
    vectorized: bool
    renders: bool
    signals: Mapping[str, Reader] = field(default_factory=dict)
    bonus: Bonus | None = None

    def paying(self, bonus: Bonus | None) -> Self:
        """Return it for one training. Without a program, no signal is read."""
        return replace(self, bonus=bonus, signals=self.signals if bonus else {})

    def signals_of(self, step: Step) -> dict[str, float]:
        return {name: float(read(step)) for name, read in self.signals.items()}

    def first_signals(self, observation: Any, info: dict[str, Any], env: Env) -> dict[str, float]:
        """Return the signals of the state that a reset gave, as a potential needs them."""
        try:
            step = Step(observation, None, observation, 0.0, False, False, info, env)
            return self.signals_of(step)
        except Exception as error:
            raise ValueError(
                "a potential's signals must describe the state that a step leads to, but one "
                f"cannot be read after a reset, when step.action is None: {error!r}"
            ) from error

    def metrics(self, episodes: Sequence[Episode]) -> dict[str, float]:
        """Return the means that a generation logs."""
        return {
            "episode_return": mean([each.paid for each in episodes]),
            "episode_length": mean([each.length for each in episodes]),
            **{f"term/{name}": total for name, total in self.totals(episodes).items()},
        }

    def totals(self, episodes: Sequence[Episode]) -> dict[str, float]:
        """Return each term's mean total."""
        columns = zip(*(each.terms for each in episodes), strict=True)
        return dict(zip(self.terms, map(mean, columns), strict=True))

    def success_share(self, episodes: Sequence[Episode]) -> float | None:
        return mean([bool(each.success) for each in episodes]) if self.success else None


class ShapedEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    """The user's environment, paying the hand-tuned rewards until ``set_rewards`` gives others."""

    def __init__(self, shaping: Shaping) -> None:
        super().__init__(shaping.make())
        self._shaping = shaping
        self._readers = list(shaping.terms.values())
        self._hand_tuned = list(shaping.hand_tuned.values())
        self._observation: Any = None
        self._rows: list[tuple[float, ...]] = []  # each step's score, pay and terms
        self._potential = 0.0  # of the current state
        self.set_rewards(shaping.hand_tuned)

    def sampled_bonus(self) -> Bonus | None:
        """Hand back the training's program with its sample, from another process."""
        return self._shaping.bonus

    def set_rewards(self, rewards: Mapping[str, float]) -> None:
        """Pay these coefficients from the next step on."""
        self._weights = [rewards[name] for name in self._shaping.hand_tuned]
        if self._shaping.setter:
            self._shaping.setter(self.env, dict(rewards))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._observation, self._rows = snapshot(observation), []
        if (bonus := self._shaping.bonus) and bonus.gamma is not None:
            self._potential = bonus.value(self._shaping.first_signals(observation, info, self.env))
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        shaping = self._shaping
        observation, reward, terminated, truncated, info = self.env.step(action)
        step = Step(
            self._observation, action, observation, reward, terminated, truncated, info, self.env
        )
        terms = [float(read(step)) for read in self._readers]
        paid = weigh(self._weights, terms) if terms else paid_for(step)
        # Random play may never meet a rare term, so the check goes on through every training.
        if shaping.checked and weigh(self._hand_tuned, terms) != reward:
            check_sum(shaping.hand_tuned, terms, paid_for(step))
        if bonus := shaping.bonus:
            before, value = self._potential, bonus.value(shaping.signals_of(step), paid)
            paid += value if bonus.gamma is None else bonus.shaping(before, value, bool(terminated))
            self._potential = value
        self._observation = snapshot(observation)
        self._rows.append((float(shaping.score(step)), paid, *terms))
        info = {**info, TERMS_KEY: terms}
        truncated = truncated or len(self._rows) >= shaping.max_steps
        if terminated or truncated:
            info[EPISODE_KEY] = self._episode(step)
            observation = self._observation  # which a vector environment keeps past the reset
        return observation, paid, terminated, truncated, info

    def _episode(self, last: Step) -> Episode:
        shaping = self._shaping
        tally = Tally(1, len(shaping.terms), shaping.score_over)
        tally.add(np.zeros(len(self._rows), np.intp), *np.array(self._rows).T)
        if shaping.success:
            tally.successes[0] = bool(shaping.success(last))
        return tally.episodes()[0]


def weigh(weights: Sequence[float], terms: Iterable[Any]) -> Any:
    """Return the weighted sum of terms, which are all numbers or all arrays."""
    return total(list(map(mul, weights, terms, strict=False)))


def differ(first: float, second: float, size: float = 0.0) -> bool:
    """Say whether two finite rewards are further apart than rounding would put them."""
    apart = abs(first - second)
    return math.isfinite(apart) and apart > TOLERANCE * max(abs(first), abs(second), size)


def check_sum(hand_tuned: Mapping[str, float], terms: Sequence[float], reward: float) -> None:
    """Refuse hand-tuned rewards that are not what the environment paid for this step."""
    parts = list(map(mul, hand_tuned.values(), terms, strict=False))
    if not differ(total(parts), reward, max(map(abs, parts))):
        return
    pairs = zip(hand_tuned.items(), terms, strict=True)
    working = " + ".join(f"{weight:g} × {name} {term:g}" for (name, weight), term in pairs)
    cause = (
        "The terms are already weighted, so give each the value 1"
        if not differ(total(terms), reward)
        else "A value may be wrong, a term missing, or the environment may rescale its sum, "
        "which calls for set_rewards in place of terms"
    )
    raise ValueError(
        f"the hand-tuned rewards are not the environment's: it paid {reward:g} for a step, "
        f"but {working} = {total(parts):g}. {cause}. To make this sum the baseline anyway, "
        "pass replace=True."
    )
