"""A trainer for another interpreter. It imports nothing of rewardsmith's.

Each line of its input holds the rewards for one generation, and it answers each with a line of
progress. It ends when its input does. Anything else that it prints must go to standard error.

The learner picks one of five gaits, and tends towards the one that has earned the most.
"""

import json
import random
import sys

GAITS = [(0.2, 0.1), (0.6, 0.4), (1.0, 1.0), (1.3, 2.0), (1.4, 4.0)]  # speed, energy


def main():
    generator = random.Random(int(sys.argv[1]))
    seen = {}  # gait: the speed and energy last measured, kept raw so that no reward goes stale
    for line in iter(sys.stdin.readline, ""):
        rewards = json.loads(line)
        gait = generator.randrange(len(GAITS))
        seen[gait] = [each * generator.gauss(1, 0.1) for each in GAITS[gait]]
        best = max(
            seen, key=lambda x: rewards["speed"] * seen[x][0] + rewards["energy"] * seen[x][1]
        )
        print(json.dumps({"score": GAITS[best][0], "metrics": {"energy": GAITS[best][1]}}))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
