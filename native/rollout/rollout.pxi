# Playing a queue of genomes through a world, a block of lanes at a time.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

cdef enum:
    LENGTH_CLASSES = (N_BUCKETS - 1) // 2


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
    int[LANES] busy  # 1 or 0
    const Episode* playing[LANES]  # in the busy lanes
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


cdef inline int bucket_for(double expected_ticks, bint is_deep) noexcept nogil:
    """Return an episode's place in the order of starting, which is above 0.

    Long runs start first, eight classes to the octave, or the last of them would have the block
    to itself. But `is_deep` networks, with hidden nodes, start before all: together they slow
    the block down for less of the time.
    """
    cdef int length = (bits_of(<float>expected_ticks + <float>1) - bits_of(1)) >> 20
    return N_BUCKETS - 1 - min(length, LENGTH_CLASSES - 1) - LENGTH_CLASSES * is_deep


cdef inline void look_ahead(const Episode* episodes, const int* order, int n_left) noexcept nogil:
    """Ask the cache for the next three episodes, each one pointer deeper than the one after it."""
    if n_left < 3:
        return
    prefetch(episodes + order[2])
    prefetch(episodes[order[1]].genome)
    prefetch_genes(episodes[order[0]].genome)


cdef void narrow_rollout(Rollout* rollout) noexcept nogil:
    """Gather the runs at the front of the block, so that a step can leave out the rest."""
    cdef const Genome* genomes[LANES]
    cdef int[LANES] loaded
    cdef int lane, n_loaded = 0
    for lane in range(LANES):
        if not rollout.busy[lane]:
            continue
        loaded[n_loaded], genomes[n_loaded] = lane, rollout.playing[lane].genome
        if lane != n_loaded:
            rollout.world.relocate(rollout.state, lane, n_loaded)
            rollout.playing[n_loaded] = rollout.playing[lane]
            rollout.busy[n_loaded], rollout.busy[lane] = True, False
        n_loaded += 1
    narrow_lanes(&rollout.lanes, loaded, genomes, n_loaded)


cdef inline void begin_run(Rollout* rollout, int lane, const Episode* episode) noexcept nogil:
    cdef const WorldTable* world = rollout.world
    rollout.playing[lane], rollout.busy[lane] = episode, True
    load_lane(&rollout.lanes, lane, episode.genome)
    world.reset(
        world.data, rollout.state, lane, episode.variant, episode.seed, rollout.shape.recurrent
    )


cdef inline int end_run(Rollout* rollout, int* running) noexcept nogil:
    """Take the outcome of a run that has stopped, and return its lane."""
    cdef const WorldTable* world = rollout.world
    cdef int lane = 0, other
    for other in range(LANES):
        lane = max(lane, other & -(rollout.busy[other] & ~running[other]))
    world.outcome(world.data, rollout.state, lane, rollout.playing[lane].outcome)
    unload_lane(&rollout.lanes, lane)
    rollout.busy[lane], running[lane] = False, True
    return lane


cdef inline int play_until_one_ends(Rollout* rollout, int n_busy, int* running) noexcept nogil:
    """Return how many have ended."""
    cdef const WorldTable* world = rollout.world
    cdef int width = rollout.lanes.width, n_running = n_busy
    cdef float* inputs = rollout.lanes.block.value
    cdef int64_t n_steps = 0
    while n_running == n_busy:
        world.observe(world.data, rollout.state, width, inputs)
        activate_lanes(&rollout.lanes)
        n_running = world.step(
            world.data, rollout.state, width, inputs + world.n_inputs * width, running
        )
        n_steps += 1
    rollout.n_lane_steps += n_steps * width
    rollout.n_busy_steps += n_steps * n_busy
    return n_busy - n_running


cdef int roll_out(
    Rollout* rollout, const Episode* episodes, const int* order, int n_episodes
) except -1 nogil:
    """Play the episodes, starting them in this order and refilling each lane as it finishes."""
    cdef int[LANES] running
    cdef int n_busy = min(<int>LANES, n_episodes), n_started = n_busy, lane, index
    cdef Size size = Size(0, 0)
    for index in range(n_episodes):
        include_size(&size, episodes[index].genome)
    prepare_lanes(rollout.shape, size, &rollout.lanes)
    memset(running, 0, sizeof(running))
    for lane in range(n_busy):
        begin_run(rollout, lane, episodes + order[lane])
    while n_busy:
        refresh_lanes(&rollout.lanes)
        while can_narrow(&rollout.lanes, n_busy):
            narrow_rollout(rollout)
        for _ in range(play_until_one_ends(rollout, n_busy, running)):
            lane = end_run(rollout, running)
            if n_started == n_episodes:
                n_busy -= 1
                continue
            begin_run(rollout, lane, episodes + order[n_started])
            n_started += 1
            look_ahead(episodes, order + n_started, n_episodes - n_started)
    refresh_lanes(&rollout.lanes)
    return 0
