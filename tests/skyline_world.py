"""Skyline Run's own rules as a user's world: array fields, helpers from other files, and data.

The rules index each field by lane, so here each is an array of one and the lane is 0.
"""

import numpy as np

import rewardsmith as rs
from rewardsmith.envs.skyline import HAND_TUNED, SKYLINE_NEAT
from rewardsmith.envs.skyline._table import make_table
from rewardsmith.kernels.portable import skyline_rules as rules
from rewardsmith.kernels.portable import skyline_senses as senses


def reset(state, random, table):
    rules.reset(state, 0, table, 0)


def observe(state, inputs, table):
    senses.sense(state, 0, 1, inputs)


def step(state, outputs, random, table):
    senses.press(state, 0, 1, outputs)
    rules.move(state, 0)
    rules.look(state, 0, table)
    if state.running[0]:
        return False
    state.max_px = rules.max_px(state, 0, table)
    state.checkpoint_bonus = state.checkpoints[0]
    state.clear_bonus = rules.cleared(state, 0)
    state.time_bonus = state.clear_bonus * (state.tick_cap[0] - state.ticks[0])
    state.death_penalty = -state.deaths[0]
    return True


level = rs.Level.built_in("district01")
rewards = {"max_px": rs.Reward(1, 1, 1), **HAND_TUNED}
fields = dict.fromkeys(rules.Runners._fields, (np.int32, (1,))) | dict.fromkeys(rewards, np.int32)
world = rs.World(
    reset,
    observe,
    step,
    state=fields,
    max_steps=level.tick_cap,
    data=make_table(level),
    seeded=False,
)
task = rs.WorldTask(
    world, SKYLINE_NEAT, rewards=rewards, score="max_px", success="clear_bonus", generations=38
)
