"""District 01 against its two targets, on seeds that it was not designed on.

python -m bench.studies.calibration
"""

import rewardsmith as rs
from tests.trainings import train_on_seeds

N_SEEDS = 300

if __name__ == "__main__":
    task = rs.skyline(generations=100)
    trainings = train_on_seeds(task, {}, range(10**6, 10**6 + N_SEEDS))
    firsts = [each.first_clear for each in trainings if each.first_clear is not None]
    for limit in (10, 38, 100):
        share = sum(first < limit for first in firsts) / N_SEEDS
        print(f"cleared within {limit} generations: {share:.1%}")
    verdict = rs.compare(rs.skyline(), {"death_penalty": 100}, seeds=N_SEEDS, seed=1)
    print(
        f"death_penalty=100: {verdict.margin:+.0f} ({verdict.low:+.0f} to {verdict.high:+.0f}) "
        f"from {verdict.baseline_mean:.0f}"
    )
