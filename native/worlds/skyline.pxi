# Skyline Run as a world: loops over the lanes around the portable rules.

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

cdef enum:
    ONE_HAZARD = LANES  # more than any lane's number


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


cdef inline bint sees_enemy(Runners runners, int width) noexcept nogil:
    """Say whether any lane has one near. Mostly none has, which spares a fifth of the rules."""
    cdef int lane, enemies = 0
    for lane in range(width):
        enemies |= runners.enemy[lane]
    return enemies != 0


cdef inline void sense_lanes(Runners runners, int width, float* inputs) noexcept nogil:
    cdef int lane, index
    for lane in range(width):
        sense_terrain(runners, lane, width, inputs)
    if sees_enemy(runners, width):
        for lane in range(width):
            sense_enemy(runners, lane, width, inputs)
    else:
        for index in range(N_TERRAIN_SENSES * width, N_SENSES * width):
            inputs[index] = 0


cdef void observe_runners(
    const void* data, void* state, int width, OwnFloats inputs
) noexcept nogil:
    if width > HALF_LANES:  # each call is compiled for its own width
        sense_lanes(<Runners>state, LANES, inputs)
    elif width > QUARTER_LANES:
        sense_lanes(<Runners>state, HALF_LANES, inputs)
    else:
        sense_lanes(<Runners>state, QUARTER_LANES, inputs)


cdef inline void hold_actions(
    const SkylineData* data, Runners runners, Lives lives, int width, const float* outputs
) noexcept nogil:
    """Play the ticks from one decision to the next.

    Without `lives`, none is ever skipped, and the runners have their actions without `outputs`.
    """
    cdef int* table = data.table
    cdef int[LANES] words
    cdef int[LANES * CELL_WORDS] cells
    cdef int lane, first, stop, met, all_met
    for _ in range(data.hold):
        # These are the parts of `move` and `look`. Short loops let the vectors overlap.
        for lane in range(width):
            if lives:
                press(runners, lane, width, <float*>outputs)
            steer(runners, lane)
        for lane in range(width):
            travel(runners, lane)
            words[lane] = locate(runners, lane)
        # Copied whole and then sorted out in vectors, cells take a third of the loads and stores.
        for lane in range(width):
            memcpy(cells + lane * CELL_WORDS, table + words[lane], CELL_WORDS * sizeof(int))
        all_met = 0
        for lane in range(width):
            met = meet_hazards(runners, lane)
            all_met += -met & (ONE_HAZARD + lane)
        if sees_enemy(runners, width):
            for lane in range(width):
                if lives:
                    watch(runners, lives, lane)
                met = meet_enemy(runners, lane)
                all_met += -met & (ONE_HAZARD + lane)
        for lane in range(width):
            record(runners, lane)
        for lane in range(width):
            fetch(runners, lane, cells, lane * CELL_WORDS)
        if all_met:
            # Those that met a hazard are elsewhere now. Mostly that is one, and the sum says which.
            first = all_met - ONE_HAZARD if all_met < 2 * ONE_HAZARD else 0
            stop = first + 1 if all_met < 2 * ONE_HAZARD else width
            for lane in range(first, stop):
                if lives:
                    skip_repeats(runners, lives, lane, data.hold)
                look(runners, lane, table)


cdef inline int step_lanes(
    const SkylineData* data, SkylineState* block, int width, OwnFloats outputs, OwnInts running
) noexcept nogil:
    cdef Runners runners = &block.runners
    cdef int lane, n_running = 0
    hold_actions(data, runners, &block.lives, width, outputs)
    for lane in range(width):
        running[lane] = runners.running[lane]
        n_running += runners.running[lane]
    return n_running


cdef int step_runners(
    const void* data, void* state, int width, const float* outputs, int* running
) noexcept nogil:
    cdef const SkylineData* shared = <const SkylineData*>data
    if width > HALF_LANES:
        return step_lanes(shared, <SkylineState*>state, LANES, <float*>outputs, running)
    if width > QUARTER_LANES:
        return step_lanes(shared, <SkylineState*>state, HALF_LANES, <float*>outputs, running)
    return step_lanes(shared, <SkylineState*>state, QUARTER_LANES, <float*>outputs, running)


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
