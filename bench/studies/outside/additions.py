"""What the zoo loads by its own options: a logger of terms, and LunarLander with open weights."""

import math
from collections import Counter, defaultdict

import gymnasium
from stable_baselines3.common.callbacks import BaseCallback

# These are numbers in the source of LunarLander-v3, which takes no keyword for them.
LANDER_WEIGHTS = {
    "distance": -100,
    "speed": -100,
    "tilt": -100,
    "legs": 10,
    "main_engine": -0.3,
    "side_engine": -0.03,
    "crash": -100,
    "landing": 100,
}


class LogTerms(BaseCallback):
    """Logs the episodes' totals of the terms that an environment puts in its `info`."""

    def __init__(self):
        super().__init__()
        self.totals = defaultdict(Counter)

    def _on_step(self):
        for at, info in enumerate(self.locals["infos"]):
            terms = info.get("rewards") or {x: info[x] for x in info if x.startswith("reward_")}
            self.totals[at].update({name: float(value) for name, value in terms.items()})
            if self.locals["dones"][at]:
                for name, total in self.totals.pop(at).items():
                    self.logger.record_mean(f"terms/{name}", total)
        return True


class WeightedLander(gymnasium.Wrapper):
    """Each step checks that the authors' weights give the authors' reward."""

    def __init__(self, render_mode=None, **weights):
        super().__init__(gymnasium.make("LunarLander-v3", render_mode=render_mode).unwrapped)
        self.weights = LANDER_WEIGHTS | weights

    def reset(self, **options):
        state, info = self.env.reset(**options)
        self.before = potentials(state)
        return state, info

    def step(self, action):
        state, original, has_ended, is_cut, info = self.env.step(action)
        now, terms = potentials(state), dict.fromkeys(LANDER_WEIGHTS, 0.0)
        if has_ended:
            terms["landing" if original > 0 else "crash"] = 1.0
        else:
            terms |= {name: now[name] - self.before[name] for name in now}
            terms |= {"main_engine": float(action == 2), "side_engine": float(action in (1, 3))}
        self.before = now
        assert math.isclose(weighted(terms, LANDER_WEIGHTS), original, abs_tol=1e-3)
        return state, weighted(terms, self.weights), has_ended, is_cut, info | {"rewards": terms}


def potentials(state):
    x, y, across, up, angle, _, left, right = map(float, state)
    return {
        "distance": math.hypot(x, y),
        "speed": math.hypot(across, up),
        "tilt": abs(angle),
        "legs": left + right,
    }


def weighted(terms, weights):
    return sum(weights[name] * value for name, value in terms.items())


gymnasium.register("WeightedLander-v0", lambda **x: WeightedLander(**x), max_episode_steps=1000)
