# Skyline Run as a world: loops over the lanes around the portable rules.

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

cdef extern from *:
    # Nothing else points into such an array, so a lane loop need not check that on every tick.
    ctypedef float* OwnFloats "float* __restrict"

cdef enum:
    ONE_DEATH = LANES  # more than any lane's number


cdef struct SkylineData:
    int* table  # the levels' tables, end to end
    const int* levels  # where each begins
    int hold  # ticks between one decision and the next


cdef struct SkylineState:
    # The state of a block: nothing but arrays of one int for each lane.
    RunnersStruct runners
    LivesStruct lives


cdef void start_runner(
    const SkylineData* data, Runners runners, int lane, int variant
) noexcept nogil:
    cdef int idle
    if not runners.n_rows[lane]:
        # Idle lanes move with the rest, so from the first they need somewhere to stand.
        for idle in range(LANES):
            reset(runners, idle, data.table, data.levels[variant])
            runners.running[idle] = False
    reset(runners, lane, data.table, data.levels[variant])


cdef void reset_runner(
    const void* data, void* state, int lane, int variant, uint64_t seed, bint recurrent
) noexcept nogil:
    start_runner(<const SkylineData*>data, &(<SkylineState*>state).runners, lane, variant)
    begin_lives(&(<SkylineState*>state).lives, lane, recurrent)


cdef void relocate_runner(void* state, int source, int target) noexcept nogil:
    cdef int* words = <int*>state
    cdef size_t array
    for array in range(sizeof(SkylineState) // sizeof(int) // LANES):
        words[array * LANES + target] = words[array * LANES + source]
    (<SkylineState*>state).runners.running[source] = False


cdef inline void sense_lanes(Runners runners, int width, float* inputs) noexcept nogil:
    cdef int lane
    for lane in range(width):
        sense(runners, lane, width, inputs)


cdef void observe_runners(
    const void* data, void* state, int width, OwnFloats inputs
) noexcept nogil:
    if width == LANES:  # each call is compiled for its own width
        sense_lanes(<Runners>state, LANES, inputs)
    else:
        sense_lanes(<Runners>state, NARROW, inputs)


cdef inline void hold_actions(
    const SkylineData* data, Runners runners, Lives lives, int width
) noexcept nogil:
    """Play the ticks from one decision to the next. Without `lives`, none is ever skipped."""
    cdef int* table = data.table
    cdef int[LANES] words
    cdef int lane, died, first, stop
    for _ in range(data.hold):
        died = 0
        if lives:
            for lane in range(width):
                watch(runners, lives, lane)
        for lane in range(width):
            move(runners, lane)
            died += -runners.respawning[lane] & (ONE_DEATH + lane)
        if died:
            # Mostly one has died, and then the sum says which.
            first = died - ONE_DEATH if died < 2 * ONE_DEATH else 0
            stop = first + 1 if died < 2 * ONE_DEATH else width
            for lane in range(first, stop):
                if lives:
                    skip_repeats(runners, lives, lane, data.hold)
                respawn(runners, lane, table)
        for lane in range(width):
            words[lane] = locate(runners, lane)
        for lane in range(width):
            fetch(runners, lane, table, words[lane])


cdef inline int step_lanes(
    const SkylineData* data, SkylineState* block, int width, const float* outputs, int* running
) noexcept nogil:
    cdef Runners runners = &block.runners
    cdef int lane, n_running = 0
    for lane in range(width):
        press(runners, lane, width, <float*>outputs)
    hold_actions(data, runners, &block.lives, width)
    for lane in range(width):
        n_running += runners.running[lane]
    memcpy(running, runners.running, width * sizeof(int))
    return n_running


cdef int step_runners(
    const void* data, void* state, int width, const float* outputs, int* running
) noexcept nogil:
    if width == LANES:
        return step_lanes(<const SkylineData*>data, <SkylineState*>state, LANES, outputs, running)
    return step_lanes(<const SkylineData*>data, <SkylineState*>state, NARROW, outputs, running)


cdef void runner_outcome(const void* data, void* state, int lane, double* outcome) noexcept nogil:
    cdef SkylineState* block = <SkylineState*>state
    cdef int* table = (<const SkylineData*>data).table
    write_outcome(&block.runners, lane, table, block.lives.skipped[lane], outcome)


@cython.final
cdef class SkylineWorld(World):
    cdef SkylineData shared
    cdef const int[::1] words
    cdef const int[::1] levels

    def __cinit__(self, const int[::1] words not None, const int[::1] levels not None, int hold):
        self.words = words
        self.levels = levels
        self.shared = SkylineData(<int*>&words[0], &levels[0], max(hold, 1))
        self.table = WorldTable(
            data=&self.shared, state_size=sizeof(SkylineState), n_inputs=N_SENSES,
            n_outputs=N_BUTTONS, n_rewards=4, n_variants=levels.shape[0], seeded=False,
            n_episodes=1, direction=1,
            reset=reset_runner, observe=observe_runners, step=step_runners, outcome=runner_outcome,
            relocate=relocate_runner,
        )


@cython.final
cdef class SkylineGame:
    """One runner, played from Python a tick at a time."""

    cdef SkylineWorld world
    cdef RunnersStruct runners
    cdef int variant

    def __cinit__(self, SkylineWorld world not None, int variant):
        world.check_variant(variant)
        self.world = world
        self.variant = variant
        self.reset()

    def reset(self):
        reset(&self.runners, 0, self.world.shared.table, self.world.shared.levels[self.variant])

    def observe(self):
        cdef float[N_SENSES] senses
        sense(&self.runners, 0, 1, senses)
        return senses

    def buttons(self, outputs):
        cdef float[N_BUTTONS] values = outputs
        press(&self.runners, 0, 1, values)
        return self.runners.action[0]

    def tick(self, int action):
        if self.runners.running[0]:
            self.runners.action[0] = action
            move(&self.runners, 0)
            look(&self.runners, 0, self.world.shared.table)
        return self.runners.running[0] != 0

    def fields(self):
        cdef const int* words = <const int*>&self.runners
        cdef size_t n_fields = sizeof(RunnersStruct) // sizeof(int) // LANES, field
        return [words[field * LANES] for field in range(n_fields)]

    def outcome(self):
        cdef double[TERMS + 5] outcome
        write_outcome(&self.runners, 0, self.world.shared.table, 0, outcome)
        return outcome
