"""A plain bonus for getting closer teaches an agent to circle. A potential does not."""

import rewardsmith as rs

BONUS = 0.1

world = rs.GridWorld(size=(5, 5))
table, distances = world.table, world.distances
closer = distances[table.next_state] < distances[table.state]

designs = {
    "A bonus for each step closer": table.with_reward(table.reward + BONUS * closer),
    "The same distance as a potential": rs.shape_rewards(world, -BONUS * distances),
}
policies = {}
original = rs.value_iteration(world)
for name, design in designs.items():
    changed = rs.value_iteration(design).changed_states(original)
    print(f"{name} changes the optimal actions in {len(changed)} states, and the agent learns:")
    policies[name] = rs.train_q_learning(design, total_episodes=2000, max_steps=100)
    rs.display_policy(world, policies[name])
