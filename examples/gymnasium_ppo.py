"""Would PPO balance Gymnasium's CartPole sooner if it were also paid for tilt and drift?

rewardsmith evolve --task examples/gymnasium_ppo.py:task --budget 200
"""

from stable_baselines3 import PPO

import rewardsmith as rs


def model(env, seed):
    small = {"n_steps": 64, "batch_size": 256, "n_epochs": 4, "learning_rate": 3e-3}
    return PPO("MlpPolicy", env, seed=seed, device="cpu", **small)


task = rs.GymTask(
    "CartPole-v1",
    rewards={"alive": 1.0, "tilt": rs.Reward(0.0, -5.0, 5.0), "drift": rs.Reward(0.0, -1.0, 1.0)},
    terms={
        "alive": lambda step: 1.0,
        "tilt": lambda step: abs(step.next_observation[2]),
        "drift": lambda step: abs(step.next_observation[0]),
    },
    score=lambda step: 1.0,
    learner=rs.GymSB3(model, steps=2048, n_envs=16),
    generations=8,
    period=2,
)

if __name__ == "__main__":
    print(rs.evolve(task, seed=7, budget=200).verdict)
