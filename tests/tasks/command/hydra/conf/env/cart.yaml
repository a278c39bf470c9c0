rewards:
  speed:
    weight: 1.0
  torques:
    weight: -2.0e-5
