"""Can the full preset beat District 01's hand-tuned rewards?

python -m bench.studies.hand_tuned [FOLDER]
"""

import sys
from pathlib import Path

import rewardsmith as rs
from rewardsmith.evidence import span

if __name__ == "__main__":
    for seed in (1, 2, 3):
        out = Path(sys.argv[1], f"full-{seed}") if sys.argv[1:] else None
        result = rs.evolve(rs.skyline(), seed=seed, preset="full", out=out)
        verdict = result.verdict
        print(
            f"seed {seed}: {verdict.outcome}, {verdict.margin:+.0f} ({verdict.low:+.0f} to "
            f"{verdict.high:+.0f}) on {verdict.seeds} seeds, baseline {verdict.baseline_mean:.0f}; "
            f"against its average {span(verdict.against_constants)}; {result.ticks:,} ticks\n"
            f"  {result.constants}\n  {verdict.checks}",
            flush=True,
        )
