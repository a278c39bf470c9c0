"""Three studies of outside environments, each starting from its authors' own rewards.

The trainer is `python -m rl_zoo3.train`, unchanged. The environments, objectives and settings were
committed before any result was seen, and the table holds whatever one run at seed 7 says.

| study | the authors' rewards | the true objective |
|---|---|---|
| hopper | Gymnasium's Hopper-v5: forward speed, staying up, and effort | metres hopped |
| highway | highway-env's highway-fast-v0: speed, the right lane, and collisions | metres driven |
| lander | Gymnasium's LunarLander-v3: eight terms | the authors' own return |

Each training is cut to about a minute of one core, so a gain is one in early learning.
"""
