# All that a rollout knows of a world: a table of functions over a block of lanes.

from libc.stdint cimport uint64_t


cdef struct WorldTable:
    const void* data  # shared by every lane and thread, and never written
    size_t state_size  # bytes, for a whole block; they start as zeros
    int n_inputs
    int n_outputs
    int n_rewards
    int n_variants  # of the world, such as levels; each lane plays its own
    bint seeded  # if not, a genome always has the same outcome and need not run twice
    int n_episodes  # that a genome plays in each generation of a training
    int direction  # 1 if a higher score is better, or -1
    void (*reset)(
        const void* data, void* state, int lane, int variant, uint64_t seed, bint recurrent
    ) noexcept nogil
    # These two work on the first `width` lanes. Inputs and outputs are [index * width + lane].
    void (*observe)(const void* data, void* state, int width, float* inputs) noexcept nogil
    # Acts, sets running[lane] to 1 or 0, and returns their sum. A lane that ended stays ended.
    int (*step)(
        const void* data, void* state, int width, const float* outputs, int* running
    ) noexcept nogil
    void (*outcome)(const void* data, void* state, int lane, double* outcome) noexcept nogil
    # Moves a run to an idle lane, so that the block can narrow.
    void (*relocate)(void* state, int source, int target) noexcept nogil


cdef class World:
    """Owns a table and whatever its data points to."""

    cdef WorldTable table

    cdef int check_variant(self, int variant) except -1:
        if not 0 <= variant < self.table.n_variants:
            raise ValueError(f"the world has no variant {variant}")
        return 0


cdef inline double simulated(const double* outcome) noexcept nogil:
    return outcome[TICKS] - outcome[SKIPPED]


cdef inline int outcome_width(const WorldTable* world) noexcept nogil:
    return TERMS + 1 + world.n_rewards
