"""Does `evolve --reward death_penalty=100` repair that mistake by itself?

    python -m bench.studies.repair [FOLDER]

Ten seeds each run the quick preset. What an edit to 25 gains is measured once, on seeds
of its own. With a folder, the runs are kept there.
"""

import sys
from pathlib import Path
from statistics import fmean

import rewardsmith as rs

if __name__ == "__main__":
    task = rs.skyline(rewards={"death_penalty": 100})
    verdicts = []
    for seed in range(1000, 1010):  # the search was developed on lower ones
        out = Path(sys.argv[1], f"repair-{seed}") if sys.argv[1:] else None
        result = rs.evolve(task, seed=seed, out=out)
        verdicts.append(verdict := result.verdict)
        print(
            f"seed {seed}: {verdict.outcome}, {verdict.margin:+.0f} ({verdict.low:+.0f} to "
            f"{verdict.high:+.0f}), edits {result.edits}",
            flush=True,
        )
    edit = rs.compare(task, {"death_penalty": 25}, seeds=600)
    print(f"an edit to 25 gains {edit.margin:+.0f} ({edit.low:+.0f} to {edit.high:+.0f})")
    print(f"better on {sum(each.outcome == 'better' for each in verdicts)} of 10 seeds")
    print(f"recovered {fmean(each.margin for each in verdicts) / edit.margin:.0%} on average")
