# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
"""Q-learning, Sarsa and value iteration over a table of transitions."""

include "scalars.pxi"
include "memory.pxi"
include "portable/elementary.pxi"
include "random.pxi"

include "tabular/sampler.pxi"
include "tabular/life.pxi"
include "tabular/step.pxi"
include "tabular/lives.pxi"
include "tabular/planning.pxi"
