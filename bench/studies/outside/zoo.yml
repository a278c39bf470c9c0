# The zoo's own settings are for a million steps. These are Stable-Baselines3's defaults for PPO,
# with normalising on Hopper as in the zoo, and with rollouts short enough for the slow highway.
Hopper-v5:
  policy: MlpPolicy
  n_timesteps: 30720
  n_envs: 8
  n_steps: 256
  normalize: true
  callback: additions.LogTerms

highway-fast-v0:
  policy: MlpPolicy
  n_timesteps: 1280
  n_steps: 128
  gamma: 0.8
  callback: additions.LogTerms

WeightedLander-v0:
  policy: MlpPolicy
  n_timesteps: 49152
  n_envs: 8
  n_steps: 256
  callback: additions.LogTerms
