"""How often whole runs recommend their answer, on learners whose true margin is known.

python -m bench.studies.verdicts [BUDGET...]
"""

import math
import sys

import rewardsmith as rs
from rewardsmith.evidence import ALPHA, share_interval
from tests.synthetic import NO_TRUE_MARGIN, is_baseline, planted_gain, reshuffled, synthetic

N_RUNS = {30: 200, 200: 100, 1000: 100}
FIRST_SEED = 1000
NOISE = 1 / (2 * math.sqrt(2))  # so that a gain of 1 is 2 deviations of the paired difference


def skewed(octaves, noise):
    return noise.expovariate(1) ** 2


def fails_on_a_fifth(octaves, noise):
    return math.nan if noise.random() < 0.2 else noise.gauss(0, 1)


def gains_but_mostly_fails(octaves, noise):
    if is_baseline(octaves):
        return noise.gauss(0, 1)
    return math.nan if noise.random() < 0.7 else noise.gauss(10, 1)


def gain_on_a_plateau(octaves, noise):
    return min(max(octaves[0][0], -2), 0.5) * 2 + noise.gauss(0, NOISE)


def gain_at_a_peak(octaves, noise):
    return planted_gain(octaves) + noise.gauss(0, NOISE)


GAINS = gain_on_a_plateau, gain_at_a_peak
# Under 40 seeds, a null wins no more seeds than it loses. From 40, it has a mean margin of zero.
CASES = {
    30: [reshuffled, skewed, fails_on_a_fifth, gains_but_mostly_fails, *GAINS],
    1000: NO_TRUE_MARGIN,
    200: NO_TRUE_MARGIN,
}


def is_recommended(score, budget, seed):
    try:
        return rs.evolve(synthetic(score), seed=seed, budget=budget).verdict.recommended
    except ValueError as refusal:
        if "no finite score" not in str(refusal):
            raise
        return False


if __name__ == "__main__":
    for budget in map(int, sys.argv[1:] or CASES):
        for score in CASES[budget]:
            seeds = range(FIRST_SEED, FIRST_SEED + N_RUNS[budget])
            count = sum(is_recommended(score, budget, seed) for seed in seeds)
            share = share_interval(count, len(seeds), ALPHA)
            print(
                f"{score.__name__} at {budget}: {count} of {len(seeds)} "
                f"({share.low:.1%} to {share.high:.1%})",
                flush=True,
            )
