"""What each search gains for the trainings that it spends, beside Optuna's.

    python -m bench.studies.economy [CASE...]    # measure what gains.jsonl lacks, and publish
    python -m bench.studies.economy --publish    # only rewrite the table and the chart

Delete gains.jsonl to measure everything again, which takes about two hours of one core.
"""

import argparse

from .measure import CASES, GAINS, measure, read
from .publish import publish

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--publish", action="store_true")
    options = parser.parse_args()
    for name in [] if options.publish else options.cases:
        for method, budgets, repeat in CASES[name].work():
            measure(GAINS, name, method, repeat, budgets)
    publish(read(GAINS))
