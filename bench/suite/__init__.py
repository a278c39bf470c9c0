"""Eight small tasks with real learners, on which to compare searches at small budgets.

Tune a search on `TUNING` alone. `HELD_OUT` is for the figures that are published.

    TUNING    rewards  learner          the world, and what makes it hard
    lander       13    cross-entropy    a soft landing in gusts; some seeds never learn to land
    hopper       20    random search    hopping at a commanded speed; most rewards are idle
    reacher       8    policy gradient  an arm of two links; large rewards learn fast, then diverge
    keys          7    Q-learning       a maze with a key; a good start, near a cliff of coins

    HELD_OUT
    car          15    cross-entropy    racing on a winding track
    swing_up     10    random search    swinging a pole up on a cart, and balancing it
    drone        17    policy gradient  hovering at a waypoint in wind
    box           6    Q-learning       pushing a box round a wall

`python -m bench.suite.best` finds each task's best known gain, and `python -m bench.suite.peers`
measures Optuna's samplers. Run both afresh after any change to a world or a learner.
"""

from ._problem import FIRST_FRESH_SEED, Problem
from .worlds import box, car, drone, hopper, keys, lander, reacher, swing_up

TUNING = {each.PROBLEM.name: each.PROBLEM for each in (lander, hopper, reacher, keys)}
HELD_OUT = {each.PROBLEM.name: each.PROBLEM for each in (car, swing_up, drone, box)}
PROBLEMS = TUNING | HELD_OUT

__all__ = ["FIRST_FRESH_SEED", "HELD_OUT", "PROBLEMS", "TUNING", "Problem"]
