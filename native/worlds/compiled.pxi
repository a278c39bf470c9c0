# A user's world, whose functions Numba compiled (see tasks/worlds/_driver.py).

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

BLOCK_LANES = LANES

# They work on the block's agents, and on inputs and outputs that are [index * LANES + lane].
ctypedef void (*ResetHook)(const void* data, void* agents, int lane, uint64_t seed) noexcept nogil
ctypedef void (*ObserveHook)(const void* data, void* agents, int width, float*) noexcept nogil
ctypedef int (*StepHook)(
    const void* data, void* agents, void* fault, int width, const float* outputs, int* running
) noexcept nogil
ctypedef void (*OutcomeHook)(void* agents, int lane, double* outcome) noexcept nogil
ctypedef void (*RelocateHook)(void* agents, int source, int target) noexcept nogil


cdef struct Hooks:
    const void* data
    void* fault  # where the first exception of the user's functions is noted
    float* spread  # a narrow block's inputs or outputs, as far apart as a full block's
    int n_inputs
    int n_outputs
    bint seeded
    ResetHook reset
    ObserveHook observe
    StepHook step
    OutcomeHook outcome


cdef inline void copy_rows(
    const float* source, int source_width, int n_rows, int width, float* target, int target_width
) noexcept nogil:
    cdef Py_ssize_t row
    for row in range(n_rows):
        memcpy(target + row * target_width, source + row * source_width, width * sizeof(float))


cdef void reset_agent(
    const void* data, void* state, int lane, int variant, uint64_t seed, bint recurrent
) noexcept nogil:
    cdef const Hooks* hooks = <const Hooks*>data
    hooks.reset(hooks.data, state, lane, seed if hooks.seeded else 0)


cdef void observe_agents(const void* data, void* state, int width, float* inputs) noexcept nogil:
    cdef const Hooks* hooks = <const Hooks*>data
    hooks.observe(hooks.data, state, width, inputs if width == LANES else hooks.spread)
    if width < LANES:
        copy_rows(hooks.spread, LANES, hooks.n_inputs, width, inputs, width)


cdef int step_agents(
    const void* data, void* state, int width, const float* outputs, int* running
) noexcept nogil:
    cdef const Hooks* hooks = <const Hooks*>data
    if width < LANES:
        copy_rows(outputs, width, hooks.n_outputs, width, hooks.spread, LANES)
        outputs = hooks.spread
    return hooks.step(hooks.data, state, hooks.fault, width, outputs, running)


cdef void agent_outcome(const void* data, void* state, int lane, double* outcome) noexcept nogil:
    (<const Hooks*>data).outcome(state, lane, outcome)


@cython.final
cdef class CompiledWorld(World):
    """It writes to `fault` and to its hooks, so each thread needs a world of its own."""

    cdef Arena arena
    cdef Hooks hooks
    cdef tuple owners

    def __cinit__(
        self, functions, data, fault, *, size_t agent_size, int n_inputs, int n_outputs,
        int n_rewards, bint seeded, int n_episodes, int direction,
    ):
        cdef size_t[5] at = [function.address for function in functions]
        cdef size_t data_at = data.ctypes.data, fault_at = fault.ctypes.data
        cdef float* spread = <float*>take(
            &self.arena, max(n_inputs, n_outputs), LANES * sizeof(float)
        )
        self.owners = functions, data, fault
        self.hooks = Hooks(
            <const void*>data_at, <void*>fault_at, spread, n_inputs, n_outputs, seeded,
            <ResetHook>at[0], <ObserveHook>at[1], <StepHook>at[2], <OutcomeHook>at[3],
        )
        self.table = WorldTable(
            data=&self.hooks, state_size=agent_size * LANES, n_inputs=n_inputs,
            n_outputs=n_outputs, n_rewards=n_rewards, n_variants=1, seeded=seeded,
            n_episodes=n_episodes if seeded else 1, direction=direction,
            reset=reset_agent, observe=observe_agents, step=step_agents, outcome=agent_outcome,
            relocate=<RelocateHook>at[4],
        )

    def __dealloc__(self):
        release(&self.arena)
