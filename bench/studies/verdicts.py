"""How often whole runs say `better`, on learners whose true margin is known.

python -m bench.studies.verdicts
"""

import rewardsmith as rs
from tests.synthetic import NO_TRUE_MARGIN, planted_gain, synthetic, with_noise

N_RUNS = 200


def share_better(score, budget):
    runs = (rs.evolve(synthetic(score), seed=seed, budget=budget) for seed in range(N_RUNS))
    return sum(each.verdict.outcome == "better" for each in runs) / N_RUNS


if __name__ == "__main__":
    cases = {each.__name__: each for each in NO_TRUE_MARGIN} | {"planted": with_noise(planted_gain)}
    for name, score in cases.items():
        shares = (f"{share_better(score, budget):.1%} at {budget}" for budget in (200, 1000))
        print(f"{name}: {', '.join(shares)}", flush=True)
