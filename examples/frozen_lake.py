"""Q-learning on Gymnasium's FrozenLake, checked against the exact answer."""

import gymnasium

import rewardsmith as rs

env = gymnasium.make("FrozenLake-v1")
q = rs.train_q_learning(env, total_episodes=200_000, learning_rate=0.01, min_epsilon=0.3)
solution = rs.value_iteration(env)

n_optimal = sum(solution.optimal[state, action] for state, action in enumerate(q.argmax(axis=1)))
print(f"The start is worth {solution.values[0]:.3f}, and Q-learning says {q[0].max():.3f}.")
print(f"Its greedy action is optimal in {n_optimal} of {len(q)} states.")
