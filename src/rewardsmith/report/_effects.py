"""How the objective depends on each reward, by the search's surrogate fitted to its trainings."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from rewardsmith.runs import EDGE, Entry, mean_rewards
from rewardsmith.search.surrogate import Matrix, Observations, Policies, Random, Space, Surrogate
from rewardsmith.tasks import TaskSpec

MAX_TRAININGS = 320  # as many as the surrogate remembers
MIN_POINTS = 4  # different sets of rewards
N_STEPS = 160  # of each chain, which starts cold
WARM_UP = 64  # observations, on which a chain moves faster than on all
N_PLACES = 10  # on each side of the hand-tuned value
N_DRAWS = 800
TAILS = 0.025, 0.975
LITTLE = 0.25  # of the largest effect
POINTS_TO_RULE_OUT = 3  # for each reward; with fewer, a small effect is mostly the prior's
FENCE = 30  # quartile ranges, beyond which one wild objective would flatten all the others


class Effect(NamedTuple):
    """What moving one reward alone does to the objective.

    Attributes:
        size: The difference between its best and its worst value, within ``low`` and ``high``.
        best: The value at which the objective is expected to be best.
        is_a_gain: Whether that is clearly better than the hand-tuned value.
        places: Along its range, as answers from -1 to 1. At each, ``curve`` has the objective,
            and the ends of an interval for its difference from that at the hand-tuned value.
        trainings: Each one's place, and its objective or NaN.
    """

    reward: str
    status: Literal["matters", "matters little", "cannot tell"]
    size: float
    low: float
    high: float
    best: float
    is_a_gain: bool
    is_at_edge: bool
    places: Matrix
    curve: Matrix
    trainings: Matrix


def effects_of(spec: TaskSpec, entries: Sequence[Entry], held: Mapping[str, float]) -> list[Effect]:
    """Return each movable reward's effect, the largest first; none if the trainings are too alike.

    Args:
        held: The values at which the other rewards stay.
    """
    if all(each.is_fixed for each in spec.rewards.values()):
        return []
    space = Space(spec.rewards)
    placed = [
        (point, each)
        for each in entries
        if (point := space.point_of(mean_rewards(spec, each.training))) is not None
    ]
    objectives = np.array([each.training.objective for _, each in placed], dtype=np.float64)
    n_points = len({point.tobytes() for point, _ in placed})
    if n_points < MIN_POINTS or np.isnan(objectives).all():
        return []
    lower, upper = np.nanquantile(objectives, [0.25, 0.75])
    if reach := FENCE * (upper - lower):
        objectives = np.clip(objectives, lower - reach, upper + reach)
    sign = 1 if spec.direction == "max" else -1
    surrogate, level = _fitted(space, placed, sign * objectives, sign)
    anchor = space.origin if (point := space.point_of(held)) is None else point
    has_spread = np.nanmin(objectives) < np.nanmax(objectives) or np.isnan(objectives).any()

    effects = []
    for row, (name, reward) in enumerate(space.movable.items()):
        low, high = (round(N_PLACES * each) for each in reward.reach)
        places, home = np.arange(low, high + 1) / N_PLACES, -low
        points = anchor.repeat(len(places), axis=1)
        points[row] = places
        means = level + surrogate.unit * surrogate.mean(points) * has_spread
        draws = surrogate.unit * surrogate.sample(points, N_DRAWS) * has_spread
        band = means[home] + np.quantile(draws - draws[:, [home]], TAILS, axis=0)
        best, worst = means.argmax(), means.argmin()
        least = float(np.quantile(draws[:, best] - draws[:, worst], TAILS[0]))
        is_a_gain = bool(band[0, best] > means[home])
        is_clear = least > 0 and (is_a_gain or best == home)
        effects.append(
            Effect(
                reward=name,
                status="matters" if least > 0 else "cannot tell",
                size=float(means[best] - means[worst]),
                low=max(least, 0.0),
                high=float(np.quantile(np.ptp(draws, axis=1), TAILS[1])),
                best=reward.rounded(reward.at(float(places[best]))),
                is_a_gain=is_a_gain,
                is_at_edge=bool(
                    is_clear and not EDGE * places[0] < places[best] < EDGE * places[-1]
                ),
                places=places,
                curve=sign * np.vstack([means, band[::sign]]),
                trainings=np.vstack([surrogate.points[row], objectives]),
            )
        )
    largest = max((each.size for each in effects if each.status == "matters"), default=0.0)
    effects = [
        each._replace(status="matters little", is_at_edge=False)
        if each.high < LITTLE * largest and n_points >= POINTS_TO_RULE_OUT * space.n_levels
        else each
        for each in effects
    ]
    return sorted(effects, key=lambda each: (each.status != "matters", -each.size))


def _fitted(
    space: Space, placed: Sequence[tuple[Matrix, Entry]], values: Matrix, sign: int
) -> tuple[Surrogate, float]:
    """Return the surrogate, and the value at which its gain is 0. More is better.

    Unlike a search it compresses no result and expects no bowl, so that what it draws is in the
    objective's own units and owes no shape to a hunch.
    """
    is_rich = len(placed) >= MAX_TRAININGS
    surrogate = Surrogate(space, Random(0, 0), is_rich=is_rich, expects_a_bowl=False)
    observations, policies = Observations(compresses=False), Policies(len(space.rewards), sign)
    for count, ((point, entry), value) in enumerate(zip(placed, values.tolist(), strict=True), 1):
        observations.add(point, None if np.isnan(value) else value, entry.seed)
        policies.add(entry.training)
        if count in (WARM_UP, len(placed)):
            surrogate.fit(observations.data(), policies.geometry(), N_STEPS)
    finished = ~np.isnan(values)
    gains = surrogate.unit * surrogate.mean(surrogate.points[:, finished])
    return surrogate, float(values[finished].mean() - gains.mean())
