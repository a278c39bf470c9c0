"""The verdicts of the examples on Gymnasium's CartPole.

python -m bench.studies.gymnasium_verdicts neat|ppo
"""

import runpy
import sys
from pathlib import Path

import rewardsmith as rs

EXAMPLES = Path(__file__).parents[2] / "examples"


def main(learner):
    task = runpy.run_path(str(EXAMPLES / f"gymnasium_{learner}.py"))["task"]
    result = rs.evolve(task, seed=7, budget=200, workers=1)
    print(result.verdict)
    print(f"{result.trainings} trainings, {result.ticks / result.trainings:,.0f} steps in each")
    print("mean rewards:", result.constants)


if __name__ == "__main__":
    main(sys.argv[1])
