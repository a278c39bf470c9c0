# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
"""NEAT and its rollouts. One unit of compilation, so that the rules inline into their loops."""

include "scalars.pxi"
include "memory.pxi"
include "ranking.pxi"

# Made by translate.py from src/rewardsmith/kernels/portable.
include "portable/elementary.pxi"
include "portable/activations.pxi"
include "portable/block.pxi"
include "portable/aggregations.pxi"
include "portable/network.pxi"
include "portable/outcome.pxi"
include "portable/program.pxi"
include "portable/skyline_table.pxi"
include "portable/skyline_rules.pxi"
include "portable/skyline_lives.pxi"
include "portable/skyline_senses.pxi"
include "portable/skyline_outcome.pxi"

include "random.pxi"
include "gaussian.pxi"
include "numbers.pxi"

include "neat/settings.pxi"
include "neat/genome.pxi"
include "neat/genes.pxi"
include "neat/mutation.pxi"
include "neat/alignment.pxi"
include "neat/state.pxi"
include "neat/species.pxi"
include "neat/evolution.pxi"

include "rollout/wiring.pxi"
include "rollout/lanes.pxi"
include "rollout/network.pxi"
include "neat/population.pxi"
include "rollout/world.pxi"
include "rollout/rollout.pxi"
include "rollout/packing.pxi"
include "rollout/launch_queue.pxi"
include "rollout/genome_batch.pxi"
include "rollout/training_batch.pxi"

include "worlds/skyline.pxi"
include "worlds/skyline_batch.pxi"
include "worlds/compiled.pxi"
