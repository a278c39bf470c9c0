"""How often an interval lies wholly above a true margin of zero. It should be 2.5% of the time.

python -m bench.studies.intervals
"""

from unittest import mock

import numpy as np

from rewardsmith.evidence import _intervals

N_TESTS = 10_000
chance = np.random.default_rng(0)
MARGINS = {
    "normal": lambda size: chance.normal(size=size),
    "log-normal losses": lambda size: np.exp(0.5) - chance.lognormal(size=size),
    "collapses on a tenth": lambda size: chance.normal(
        np.where(chance.random(size) < 0.1, -9, 1), 0.1
    ),
}

if __name__ == "__main__":
    print("seeds: with no allowance for skew (Student's), with Hall's, and with ours")
    for name, draw in MARGINS.items():
        print(name)
        for n_seeds in (20, 30, 40, 100):
            tests, shares = draw((N_TESTS, n_seeds)).tolist(), []
            for allowance in (0, 1, _intervals.SKEW_ALLOWANCE):
                with mock.patch.object(_intervals, "SKEW_ALLOWANCE", allowance):
                    shares.append(
                        np.mean([_intervals.mean_interval(x, 0.05).low > 0 for x in tests])
                    )
            print(f"{n_seeds:5}:", *(f"{share:6.1%}" for share in shares))
