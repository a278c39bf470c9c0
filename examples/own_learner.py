"""Tune the rewards of a training loop of your own, then use the result in that loop.

    python examples/own_learner.py
    rewardsmith evolve --task examples/own_learner.py:task --workers 2

A cart must stop at a dock one metre away. Its trainer knows nothing of rewardsmith.
"""

import random

import rewardsmith as rs

HAND_TUNED = {"distance": -1.0, "effort": -1.5, "speed": -0.5}


def drive(gains):
    """Return the reward terms summed over an episode, and how far from the dock it ended."""
    position = velocity = 0.0
    terms = dict.fromkeys(HAND_TUNED, 0.0)
    for _ in range(20):
        push = max(-1.0, min(gains[0] * (1 - position) - gains[1] * velocity, 1.0))
        velocity += 0.1 * push
        position += 0.1 * velocity
        terms["distance"] += abs(1 - position)
        terms["effort"] += push**2
        terms["speed"] += velocity**2
    return terms, abs(1 - position)


class HillClimber:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.gains = [0.0, 0.0]

    def learn(self, rewards):
        def earned(gains):
            return sum(rewards[name] * term for name, term in drive(gains)[0].items())

        # The parent is scored again with its children: its old return was in other rewards' units.
        children = [[x + self.random.gauss(0, 0.3) for x in self.gains] for _ in range(3)]
        self.gains = max([self.gains, *children], key=earned)

    def miss(self):
        return drive(self.gains)[1]


def train(trial):
    agent = HillClimber(trial.seed)
    for _ in range(trial.generations):
        agent.learn(trial.rewards)
        trial.report(score=agent.miss())  # in metres, which no reward can inflate
    return agent


task = rs.Task(train, rewards=HAND_TUNED, generations=15, direction="min")


def train_at_home(controller):
    """The same loop without a Task, and for twice the horizon. Three lines are new."""
    agent = HillClimber(seed=1)
    steering = controller.start(HAND_TUNED)
    for _ in range(30):
        agent.learn(steering.rewards)
        steering.report(score=agent.miss())
    return agent


if __name__ == "__main__":
    result = rs.evolve(task, seed=7, budget=400)
    print(result.verdict.outcome, "-", result.verdict.advice)
    print(f"At home, the cart ends {train_at_home(result.controller).miss():.3f} m from the dock.")
