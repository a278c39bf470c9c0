# A user's world, whose functions Numba compiled (see tasks/worlds/_driver.py).

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

BLOCK_LANES = LANES

# Each takes the user's data, the block's agents and the fault record, and then its own arguments.
ctypedef void (*ResetHook)(const void*, void*, void*, int, uint64_t) noexcept nogil
ctypedef void (*ObserveHook)(const void*, void*, void*, float*) noexcept nogil
ctypedef int (*StepHook)(const void*, void*, void*, const float*, int*) noexcept nogil
ctypedef void (*OutcomeHook)(const void*, void*, void*, int, double*) noexcept nogil


cdef struct Hooks:
    const void* data
    void* fault  # where the first exception of the user's functions is noted
    size_t agent_size
    bint seeded
    ResetHook reset
    ObserveHook observe
    StepHook step
    OutcomeHook outcome


cdef void reset_agent(
    const void* data, void* state, int lane, int variant, uint64_t seed, bint recurrent
) noexcept nogil:
    cdef const Hooks* hooks = <const Hooks*>data
    # Whatever the user's reset leaves out must not depend on who had the lane before.
    memset(<char*>state + lane * hooks.agent_size, 0, hooks.agent_size)
    hooks.reset(hooks.data, state, hooks.fault, lane, seed if hooks.seeded else 0)


cdef void observe_agents(const void* data, void* state, int width, float* inputs) noexcept nogil:
    cdef const Hooks* hooks = <const Hooks*>data
    hooks.observe(hooks.data, state, hooks.fault, inputs)


cdef int step_agents(
    const void* data, void* state, int width, const float* outputs, int* running
) noexcept nogil:
    cdef const Hooks* hooks = <const Hooks*>data
    return hooks.step(hooks.data, state, hooks.fault, outputs, running)


cdef void agent_outcome(const void* data, void* state, int lane, double* outcome) noexcept nogil:
    cdef const Hooks* hooks = <const Hooks*>data
    hooks.outcome(hooks.data, state, hooks.fault, lane, outcome)


@cython.final
cdef class CompiledWorld(World):
    """It writes to `fault`, so each thread needs a world of its own."""

    cdef Hooks hooks
    cdef tuple owners

    def __cinit__(
        self, functions, data, fault, *, size_t agent_size, int n_inputs, int n_outputs,
        int n_rewards, bint seeded, int n_episodes, int direction,
    ):
        cdef size_t[4] at = [function.address for function in functions]
        cdef size_t data_at = data.ctypes.data, fault_at = fault.ctypes.data
        self.owners = functions, data, fault
        self.hooks = Hooks(
            <const void*>data_at, <void*>fault_at, agent_size, seeded,
            <ResetHook>at[0], <ObserveHook>at[1], <StepHook>at[2], <OutcomeHook>at[3],
        )
        self.table = WorldTable(
            data=&self.hooks, state_size=agent_size * LANES, n_inputs=n_inputs,
            n_outputs=n_outputs, n_rewards=n_rewards, n_variants=1, seeded=seeded,
            n_episodes=n_episodes if seeded else 1, direction=direction,
            reset=reset_agent, observe=observe_agents, step=step_agents, outcome=agent_outcome,
            relocate=NULL,
        )
