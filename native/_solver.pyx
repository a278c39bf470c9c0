# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
"""A best-first search for buttons that clear a Skyline Run level, under the game's own rules."""

cimport cython
from libc.stdint cimport int16_t, uint8_t, uint64_t
from libc.stdlib cimport free

include "scalars.pxi"
include "memory.pxi"
include "random.pxi"
include "portable/skyline_table.pxi"
include "portable/skyline_rules.pxi"

include "solver/states.pxi"
include "solver/heap.pxi"
include "solver/visits.pxi"

cdef enum:
    STATE_BITS = 26  # of a heap entry, below its priority
    LONGEST_PRESS = 36  # ticks within one cell
    UNTIL_LANDING = 0  # in place of a cell

cdef int[6] ACTIONS = [RIGHT, RIGHT | JUMP, 0, JUMP, LEFT, LEFT | JUMP]


@cython.final
cdef class Search:
    cdef const int[::1] table
    cdef RunnersStruct runner  # lane 0 plays
    cdef Arena arena
    cdef Grid* grids  # [column]
    cdef int n_columns, greed, capacity
    cdef State* states
    cdef Heap waiting
    cdef Visits visits
    cdef readonly int n_states, furthest
    cdef readonly bint cleared, met_tick_cap

    def __cinit__(self, const int[::1] table not None, Grid grid, int greed):
        cdef int column
        self.table = table
        self.greed = greed
        self.n_columns = (table.shape[0] - table[CELLS]) // (CELL_WORDS * table[N_ROWS])
        self.grids = <Grid*>take(&self.arena, self.n_columns, sizeof(Grid))
        for column in range(self.n_columns):
            self.grids[column] = grid
        reset(&self.runner, 0, <int*>&table[0], 0)
        self.enqueue(self.keep(-1, 0))

    def __dealloc__(self):
        free(self.states)
        free(self.waiting.entries)
        free(self.visits.slots)
        release(&self.arena)

    cdef int keep(self, int parent, int action) except -1 nogil:
        """Store the runner's state, and return its number."""
        cdef int number = self.n_states
        grow(<void**>&self.states, &self.capacity, number + 1, sizeof(State))
        self.states[number] = save(&self.runner, parent, action)
        if self.states[number].x > self.states[self.furthest].x:
            self.furthest = number
        self.n_states += 1
        return number

    cdef int enqueue(self, int number) except -1 nogil:
        """Queue a state by weighted A*, after all that have lost fewer lives."""
        cdef const State* state = self.states + number
        cdef uint64_t to_go = (self.runner.goal_x[0] - state.x) // self.runner.run_speed[0]
        cdef uint64_t priority = (<uint64_t>state.deaths << 32) + state.ticks + self.greed * to_go
        return push(&self.waiting, priority << STATE_BITS | <uint64_t>number)

    cdef inline uint64_t cell(self) noexcept nogil:
        return cell_of(&self.runner, self.grids + (self.runner.x[0] >> TILE_SHIFT))

    cdef int expand(self, int parent) except -1 nogil:
        cdef State start = self.states[parent]
        cdef Grid grid = self.grids[start.x >> TILE_SHIFT]
        cdef int action
        restore(&start, &self.runner, <int*>&self.table[0])
        cdef uint64_t home = self.cell()
        for action in ACTIONS:
            self.press(parent, action, grid.stride, home)
            # An arc that is merged with others at every cell loses a little of its reach each time.
            if grid.careful and start.footing and action & JUMP:
                self.press(parent, action, grid.stride, UNTIL_LANDING)
        return 0

    cdef int press(self, int parent, int action, int stride, uint64_t home) except -1 nogil:
        """Hold an action from a state until the runner leaves the cell `home`, or has landed."""
        cdef Runners runner = &self.runner
        cdef int* table = <int*>&self.table[0]
        cdef int last_tick = self.states[parent].ticks + LONGEST_PRESS
        cdef uint64_t cell
        if self.cleared:
            return 0
        restore(self.states + parent, runner, table)
        runner.action[0] = action
        while True:
            for _ in range(stride):
                if runner.running[0]:
                    move(runner, 0)
                    look(runner, 0, table)
            cell = self.cell()
            if not runner.running[0]:
                break
            if home == UNTIL_LANDING:
                if runner.footing[0]:
                    break
            elif cell != home or runner.ticks[0] >= last_tick:
                break
        if cleared(runner, 0):
            self.furthest = self.keep(parent, action)
            self.cleared = True
        elif not runner.running[0]:
            self.met_tick_cap |= runner.ticks[0] >= runner.tick_cap[0]
        elif visit(&self.visits, cell, cost(runner)):
            self.enqueue(self.keep(parent, action))
        return 0

    @property
    def is_drained(self):
        return self.waiting.size == 0

    @property
    def furthest_column(self):
        return self.states[self.furthest].x >> TILE_SHIFT

    def run(self, int max_states):
        max_states = min(max_states, (1 << STATE_BITS) - 16)
        with nogil:
            while self.waiting.size and self.n_states < max_states and not self.cleared:
                self.expand(pop(&self.waiting) & ((1 << STATE_BITS) - 1))

    def refine(self, int first, int last, Grid grid):
        cdef int number, column
        for number in range(self.n_states):
            column = self.states[number].x >> TILE_SHIFT
            if first <= column <= last and grid.shift < self.grids[column].shift:
                self.enqueue(number)
        for column in range(max(first, 0), min(last + 1, self.n_columns)):
            if grid.shift < self.grids[column].shift:
                self.grids[column] = grid

    def route(self):
        cdef const State* state = self.states + self.furthest
        actions = []
        while state.parent >= 0:
            actions += [state.action] * (state.ticks - self.states[state.parent].ticks)
            state = self.states + state.parent
        return actions[::-1]
