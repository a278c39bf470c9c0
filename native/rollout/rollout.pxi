# Playing a queue of genomes through a world, a block of lanes at a time.

from libc.stdint cimport int64_t, uint64_t

cdef extern from *:
    """
    #ifndef __GNUC__
    #define __builtin_prefetch(address)
    #endif
    """
    void prefetch "__builtin_prefetch" (const void* address) noexcept nogil

cdef enum:
    CONNECTIONS_PER_LINE = 4  # of the cache


cdef struct Episode:
    const Genome* genome
    int variant
    uint64_t seed
    double* outcome  # where to write it


cdef struct Rollout:
    const WorldTable* world
    Shape shape
    void* state
    Lanes lanes
    int64_t n_lane_steps  # offered, busy or not
    int64_t n_busy_steps


cdef int start_rollout(
    const WorldTable* world, Shape shape, Arena* arena, Rollout* rollout
) except -1:
    if (shape.n_inputs, shape.n_outputs) != (world.n_inputs, world.n_outputs):
        raise ValueError(
            f"the networks have {shape.n_inputs} inputs and {shape.n_outputs} outputs, "
            f"but this world needs {world.n_inputs} and {world.n_outputs}"
        )
    rollout.world = world
    rollout.shape = shape
    rollout.state = take(arena, world.state_size, 1)
    return 0


cdef inline void look_ahead(const Episode* episodes, const int* order, int n_left) noexcept nogil:
    """Ask the cache for the next three episodes, each one pointer deeper than the one after it."""
    if n_left < 3:
        return
    cdef const Genome* genome = episodes[order[0]].genome
    cdef int at
    prefetch(episodes + order[2])
    prefetch(episodes[order[1]].genome)
    prefetch(genome.nodes)
    for at in range(genome.n_connections // CONNECTIONS_PER_LINE + 1):
        prefetch(genome.connections + at * CONNECTIONS_PER_LINE)


cdef void narrow_rollout(Rollout* rollout, const Episode** playing) noexcept nogil:
    """Gather the runs at the front of the block, so that a step can leave out the rest."""
    cdef const Genome* genomes[LANES]
    cdef int[LANES] loaded
    cdef int lane, n_loaded = 0
    for lane in range(LANES):
        if not playing[lane]:
            continue
        loaded[n_loaded], genomes[n_loaded] = lane, playing[lane].genome
        if lane != n_loaded:
            rollout.world.relocate(rollout.state, lane, n_loaded)
            playing[n_loaded], playing[lane] = playing[lane], NULL
        n_loaded += 1
    narrow_lanes(&rollout.lanes, loaded, genomes, n_loaded)


cdef int roll_out(
    Rollout* rollout, const Episode* episodes, const int* order, int n_episodes
) except -1 nogil:
    """Play the episodes, starting them in this order and refilling each lane as it finishes."""
    cdef const WorldTable* world = rollout.world
    cdef Lanes* lanes = &rollout.lanes
    cdef const Episode* playing[LANES]
    cdef int[LANES] running
    cdef int lane, index, n_started = 0, n_busy = 0, n_running, width
    cdef Size size = Size(0, 0)
    for index in range(n_episodes):
        include_size(&size, episodes[index].genome)
    prepare_lanes(rollout.shape, size, lanes)
    cdef float* inputs = lanes.block.value
    cdef const float* outputs
    for lane in range(LANES):
        playing[lane] = NULL
        running[lane] = False

    while True:
        for lane in range(lanes.width):
            if running[lane]:
                continue
            if playing[lane]:
                world.outcome(world.data, rollout.state, lane, playing[lane].outcome)
                unload_lane(lanes, lane)
                playing[lane] = NULL
                n_busy -= 1
            if n_started < n_episodes:
                playing[lane] = episodes + order[n_started]
                load_lane(lanes, lane, playing[lane].genome)
                world.reset(
                    world.data, rollout.state, lane, playing[lane].variant, playing[lane].seed,
                    rollout.shape.recurrent,
                )
                n_started += 1
                look_ahead(episodes, order + n_started, n_episodes - n_started)
                n_busy += 1
        refresh_lanes(lanes)
        if not n_busy:
            return 0
        if n_busy <= NARROW < lanes.width and world.relocate:
            narrow_rollout(rollout, playing)
        width = lanes.width
        outputs = inputs + world.n_inputs * width
        n_running = n_busy
        while n_running == n_busy:
            world.observe(world.data, rollout.state, width, inputs)
            activate_lanes(lanes)
            n_running = world.step(world.data, rollout.state, width, outputs, running)
            rollout.n_lane_steps += width
            rollout.n_busy_steps += n_busy
