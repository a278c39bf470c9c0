"""An experiment that stays on neat-python, with rewards for rewardsmith to schedule.

rewardsmith evolve --task examples/neat_python/cart_pole.py:task --preset smoke
"""

import math
from pathlib import Path

import neat

import rewardsmith as rs

STEPS = 500
TRACK = 2.4  # metres to either side
FALLEN = math.radians(36)
STARTS = [(-1.8, 0.25), (1.8, -0.25), (0.0, 0.45)]  # the cart's position and the pole's angle


def balance(network, x, angle):
    """Return the steps balanced and the mean tilt and drift, each from 0 to 1.

    The dynamics are those of Barto, Sutton and Anderson (1983), without friction.
    """
    speed = spin = tilt = drift = 0.0
    steps = 0
    while steps < STEPS and abs(x) < TRACK and abs(angle) < FALLEN:
        (push,) = network.activate([x / TRACK, speed / 2, angle / FALLEN, spin / 2])
        sin, cos = math.sin(angle), math.cos(angle)
        pull = ((10.0 if push > 0.5 else -10.0) + 0.05 * spin * spin * sin) / 1.1
        turn = (9.8 * sin - cos * pull) / (0.5 * (4 / 3 - 0.1 * cos * cos / 1.1))
        x, speed = x + 0.02 * speed, speed + 0.02 * (pull - 0.05 * turn * cos / 1.1)
        angle, spin = angle + 0.02 * spin, spin + 0.02 * turn
        steps, tilt, drift = steps + 1, tilt + abs(angle), drift + abs(x)
    return steps, tilt / steps / FALLEN, drift / steps / TRACK


def eval_genomes(genomes, config, rewards):  # the third argument is new
    for _, genome in genomes:
        network = neat.nn.FeedForwardNetwork.create(genome, config)
        steps, tilt, drift = min(balance(network, *start) for start in STARTS)
        genome.fitness = steps + rewards["tilt"] * tilt + rewards["drift"] * drift
        genome.score = steps  # and so is this: what you really want, whatever the rewards


task = rs.neat_python_task(
    eval_genomes,
    Path(__file__).with_name("cart_pole.cfg"),
    rewards={"tilt": -20.0, "drift": -20.0},
    generations=10,
)

if __name__ == "__main__":
    print("Steps balanced:", rs.train(task, seed=1).winner.score)
