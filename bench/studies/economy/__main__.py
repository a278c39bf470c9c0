"""What each search gains with a large budget, beside Optuna's TPE.

    python -m bench.studies.economy [CASE...]    # measure what gains.jsonl lacks

Delete gains.jsonl to measure everything again, which takes about an hour of one core.
"""

import sys

from .measure import CASES, GAINS, measure

if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        for method, budgets, repeat in CASES[name].work():
            measure(GAINS, name, method, repeat, budgets)
