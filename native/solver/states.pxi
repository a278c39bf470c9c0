# A runner's state as the solver stores it, and the grid on which near states count as one.

cdef struct State:
    # The fields of Runners that change and that no look-up gives back.
    int x
    int y
    int ticks
    int life_px
    int parent  # the state before, or -1
    int16_t vx
    int16_t vy
    int16_t checkpoints
    uint8_t held
    uint8_t footing
    uint8_t pressed
    uint8_t deaths
    uint8_t stalled
    uint8_t action  # held from the parent to here


cdef struct Grid:
    int shift  # a cell is 2 ** shift pixels wide and high
    int speeds  # steps from standing to top speed
    int phases  # steps in the round trip of an enemy in sight
    int stride  # ticks between one choice of buttons and the next
    bint careful  # tells take-offs apart to the pixel and the tick, and flies their arcs whole


cdef inline State save(Runners runner, int parent, int action) noexcept nogil:
    return State(
        runner.x[0], runner.y[0], runner.ticks[0], runner.life_px[0], parent, runner.vx[0],
        runner.vy[0], runner.checkpoints[0], runner.held[0], runner.footing[0], runner.pressed[0],
        runner.deaths[0], runner.stalled[0], action,
    )


cdef inline void restore(const State* state, Runners runner, int* table) noexcept nogil:
    runner.x[0] = runner.furthest[0] = state.x
    runner.y[0] = state.y
    runner.ticks[0] = state.ticks
    runner.life_px[0] = state.life_px
    runner.vx[0] = state.vx
    runner.vy[0] = state.vy
    runner.checkpoints[0] = state.checkpoints
    runner.held[0] = state.held
    runner.footing[0] = state.footing
    runner.pressed[0] = state.pressed
    runner.deaths[0] = state.deaths
    runner.stalled[0] = state.stalled
    runner.running[0] = True
    runner.respawning[0] = False
    look(runner, 0, table)


cdef inline uint64_t cell_of(Runners runner, const Grid* grid) noexcept nogil:
    """Return a hash of the cell of the grid that the runner's state falls in."""
    cdef int shift = PIXEL_SHIFT + grid.shift, phase = 0
    cdef int stance = 1 + (runner.held[0] != 0) if runner.footing[0] else 0
    cdef int footing = runner.footing[0] if grid.careful else 0
    cdef uint64_t x = runner.x[0] >> (PIXEL_SHIFT if footing else shift)
    cdef uint64_t place = x << 32 ^ <unsigned>(runner.y[0] >> shift)
    cdef uint64_t rest = runner.checkpoints[0] << 3 | footing
    if runner.enemy[0]:
        phase = (patrol_phase(runner.enemy[0], runner.ticks[0]) + 0x8000) * grid.phases >> 16
    rest = rest << 8 | <uint8_t>(runner.vx[0] * grid.speeds // runner.run_speed[0])
    rest = rest << 8 | <uint8_t>(runner.vy[0] >> (shift - 2))
    rest = (rest << 8 | phase) << 8 | grid.shift << 2 | stance
    return keyed(place, rest)


cdef inline int cost(Runners runner) noexcept nogil:
    """Return, in ticks, how much worse off the runner is than it might be in the same cell.

    Most of it is the stall: a runner that has come back from a dead end has little time left, and
    must not shut out one that arrives fresh.
    """
    cdef int behind = ((runner.life_px[0] << PIXEL_SHIFT) - runner.x[0]) // runner.run_speed[0]
    cdef int stall = min(runner.stalled[0] + max(behind, 0), STALL_TICKS)
    return stall + runner.deaths[0] * (STALL_TICKS >> 2) + (runner.ticks[0] >> 4)
