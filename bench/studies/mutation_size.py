"""What the outer search finds as all of its mutations are made smaller or larger.

python -m bench.studies.mutation_size
"""

from dataclasses import replace
from statistics import fmean, stdev
from unittest import mock

import rewardsmith as rs
from rewardsmith.search import _evolution
from rewardsmith.tasks import hungry_thirsty
from tests.synthetic import changing_gain, planted_gain, synthetic, with_noise


def scaled(factor, original=_evolution.controller_config):
    def config(*shape):
        base = original(*shape)
        traits = {name: getattr(base, name) for name in ("bias", "weight")}
        changes = {k: replace(x, mutate_power=x.mutate_power * factor) for k, x in traits.items()}
        return replace(base, **changes)

    return mock.patch.object(_evolution, "controller_config", config)


def true_gain(gain, budget):
    task = synthetic(with_noise(gain))
    return lambda seed: gain(rs.train(task, rs.evolve(task, seed=seed, budget=budget).controller))


CASES = {
    "planted, 300": (true_gain(planted_gain, 300), 40),
    "planted, 1,000": (true_gain(planted_gain, 1000), 40),
    "changing, 1,000": (true_gain(changing_gain, 1000), 40),
    "Hungry-Thirsty, 3,000": (
        lambda seed: rs.evolve(hungry_thirsty(), seed=seed, budget=3000).verdict.mean,
        8,
    ),
}

if __name__ == "__main__":
    for name, (measure, n_runs) in CASES.items():
        for factor in (1 / 3, 1, 3):
            with scaled(factor):
                found = [measure(seed) for seed in range(100, 100 + n_runs)]
            error = stdev(found) / n_runs**0.5
            print(f"{name}, mutations × {factor:.2f}: {fmean(found):.4g} ± {error:.2g}", flush=True)
