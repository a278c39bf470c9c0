defaults:
  - env: cart
  - _self_
seed: 0
hydra:
  job:
    chdir: true
