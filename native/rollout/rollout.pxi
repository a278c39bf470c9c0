# Playing a queue of genomes through a world, a block of lanes at a time.

from libc.stdint cimport int64_t, uint64_t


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


cdef int roll_out(
    Rollout* rollout, const Episode* episodes, const int* order, int n_episodes
) except -1 nogil:
    """Play the episodes, starting them in this order and refilling each lane as it finishes."""
    cdef const WorldTable* world = rollout.world
    cdef Lanes* lanes = &rollout.lanes
    cdef const Episode* playing[LANES]
    cdef int[LANES] running
    cdef int lane, index, n_started = 0, n_busy = 0, n_running
    cdef Size size = Size(0, 0)
    for index in range(n_episodes):
        include_size(&size, episodes[index].genome)
    prepare_lanes(rollout.shape, size, lanes)
    for lane in range(LANES):
        playing[lane] = NULL
        running[lane] = False

    while True:
        for lane in range(LANES):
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
                    world.data, rollout.state, lane, playing[lane].variant, playing[lane].seed
                )
                n_started += 1
                n_busy += 1
        if not n_busy:
            return 0
        n_running = n_busy
        while n_running == n_busy:
            world.observe(world.data, rollout.state, lanes.block.value)
            activate_lanes(lanes)
            n_running = world.step(
                world.data, rollout.state, lanes.block.value + world.n_inputs * LANES, running
            )
            rollout.n_lane_steps += LANES
            rollout.n_busy_steps += n_busy
