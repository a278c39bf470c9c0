"""Skyline Run for any trainer: one runner that walks right, then 1,024 that jump at random."""

import gymnasium
import numpy as np

RIGHT, JUMP = 2, 4

env = gymnasium.make("rewardsmith:SkylineRun-v0")
senses, info = env.reset()
distance, ended = 0.0, False
while not ended:
    senses, reward, terminated, truncated, info = env.step(RIGHT)
    distance += info["distance"]
    ended = terminated or truncated
print(f"walking reaches {distance:.0f} px")

envs = gymnasium.make_vec("rewardsmith:SkylineRun-v0", num_envs=1024)
envs.reset()
random = np.random.default_rng(1)
distances, furthest = np.zeros(envs.num_envs), 0.0
for _ in range(1000):
    actions = RIGHT + JUMP * (random.random(envs.num_envs) < 0.9)
    senses, rewards, terminated, truncated, info = envs.step(actions)
    distances += info["distance"]
    furthest = max(furthest, distances.max())
    distances[terminated | truncated] = 0
print(f"jumping at random reaches {furthest:.0f} px")
