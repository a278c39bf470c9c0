"""Would NEAT balance Gymnasium's CartPole sooner if it were also paid for tilt and drift?

rewardsmith evolve --task examples/gymnasium_neat.py:task --budget 200
"""

import rewardsmith as rs

task = rs.GymTask(
    "CartPole-v1",
    # CartPole pays 1 a step and nothing else, so the other two start from 0.
    rewards={"alive": 1.0, "tilt": rs.Reward(0.0, -5.0, 5.0), "drift": rs.Reward(0.0, -1.0, 1.0)},
    terms={
        "alive": lambda step: 1.0,
        "tilt": lambda step: abs(step.next_observation[..., 2]),
        "drift": lambda step: abs(step.next_observation[..., 0]),
    },
    score=lambda step: 1.0,  # summed over an episode: how long the pole stayed up
    vectorized=True,  # those functions also read arrays of steps, which is faster
    learner=rs.GymNeat(population=50, target_species=5),
    generations=10,
    period=2,
)

if __name__ == "__main__":
    print(rs.evolve(task, seed=7, budget=200).verdict)
