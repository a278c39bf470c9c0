# Many runners whose actions come from Python, for Gymnasium.

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

cdef enum:
    N_SKYLINE_TERMS = 5  # the distance, then one for each reward


@cython.final
cdef class SkylineBatch:
    """A runner whose run has ended ignores its next action and starts again."""

    cdef Arena arena
    cdef SkylineWorld world
    cdef RunnersStruct* blocks
    cdef double* totals  # [runner, term]: as the last step left them
    cdef double[N_SKYLINE_TERMS] weights
    cdef Py_ssize_t size, n_blocks

    def __cinit__(self, SkylineWorld world not None, int size, weights):
        if size < 1:
            raise ValueError("a batch needs a runner")
        self.world = world
        self.size = size
        self.weights = weights
        self.n_blocks = (self.size + LANES - 1) // LANES
        self.blocks = <RunnersStruct*>take(&self.arena, self.n_blocks, sizeof(RunnersStruct))
        self.totals = <double*>take(&self.arena, size, N_SKYLINE_TERMS * sizeof(double))
        self.reset()

    def __dealloc__(self):
        release(&self.arena)

    def set_weights(self, weights):
        self.weights = weights

    cdef void restart(self, Py_ssize_t runner) noexcept nogil:
        start_runner(&self.world.shared, self.blocks + runner // LANES, runner % LANES, 0)
        memset(self.totals + runner * N_SKYLINE_TERMS, 0, N_SKYLINE_TERMS * sizeof(double))

    def reset(self, const uint8_t[::1] chosen=None):
        cdef Py_ssize_t runner
        if chosen is not None and chosen.shape[0] != self.size:
            raise ValueError(f"the mask must have {self.size} values, not {chosen.shape[0]}")
        for runner in range(self.size):
            if chosen is None or chosen[runner]:
                self.restart(runner)

    def observe(self, float[:, ::1] senses not None):
        cdef float[N_SENSES * LANES] block
        cdef Py_ssize_t index, first
        cdef int lane, half, at, sense
        cdef float* row
        if (senses.shape[0], senses.shape[1]) != (self.size, N_SENSES):
            raise ValueError("the senses do not fit the batch")
        with nogil:
            for index in range(self.n_blocks):
                first = index * LANES
                observe_runners(NULL, self.blocks + index, LANES, block)
                for lane in range(min(<Py_ssize_t>LANES, self.size - first)):
                    row = &senses[first + lane, 0]
                    # GCC transposes in vectors once this is unrolled, which it does 8 at a time.
                    for half in range(2):
                        for at in range(N_SENSES // 2):
                            sense = half * (N_SENSES // 2) + at
                            row[sense] = block[sense * LANES + lane]

    def step(
        self,
        const int64_t[::1] actions not None,
        double[:, ::1] paid not None,
        uint8_t[:, ::1] flags not None,
    ):
        """Fill `paid` with the rewards and each term, and `flags` with how each run ended."""
        cdef Py_ssize_t index, runner
        cdef int64_t bits = 0
        if actions.shape[0] != self.size:
            raise ValueError(f"there must be {self.size} actions, not {actions.shape[0]}")
        if (paid.shape[0], paid.shape[1], flags.shape[0], flags.shape[1]) != (
            1 + N_SKYLINE_TERMS, self.size, 3, self.size
        ):
            raise ValueError("the results do not fit the batch")
        for runner in range(self.size):
            bits |= actions[runner]
        if bits & ~(LEFT | RIGHT | JUMP):
            raise ValueError("an action is a sum of 1 (left), 2 (right) and 4 (jump): 0 to 7")
        with nogil:
            for index in range(self.n_blocks):
                self.step_block(index * LANES, &actions[0], &paid[0, 0], &flags[0, 0])

    cdef void step_block(
        self, Py_ssize_t first, const int64_t* actions, double* paid, uint8_t* flags
    ) noexcept nogil:
        cdef Runners runners = self.blocks + first // LANES
        cdef int n_lanes = min(<Py_ssize_t>LANES, self.size - first), lane, term
        cdef Py_ssize_t size = self.size, runner
        cdef int[LANES] was_running
        cdef double[TERMS + N_SKYLINE_TERMS] outcome
        cdef double* totals
        cdef double reward, gain
        cdef bint terminated
        for lane in range(n_lanes):
            was_running[lane] = runners.running[lane]
            runners.action[lane] = actions[first + lane]
        hold_actions(&self.world.shared, runners, NULL, LANES, NULL)
        for lane in range(n_lanes):
            runner = first + lane
            if not was_running[lane]:
                self.restart(runner)
            write_outcome(runners, lane, self.world.shared.table, 0, outcome)
            totals = self.totals + runner * N_SKYLINE_TERMS
            reward = 0
            for term in range(N_SKYLINE_TERMS):
                gain = outcome[TERMS + term] - totals[term]
                totals[term] = outcome[TERMS + term]
                paid[(1 + term) * size + runner] = gain
                reward += self.weights[term] * gain
            paid[runner] = reward
            terminated = cleared(runners, lane) or runners.deaths[lane] == LIVES
            flags[runner] = terminated
            flags[size + runner] = not (terminated or runners.running[lane])
            flags[2 * size + runner] = cleared(runners, lane)

    def copy_to(self, Py_ssize_t runner, SkylineGame game not None):
        """Put a game of the same level in a runner's state, to be drawn."""
        if not 0 <= runner < self.size:
            raise IndexError(f"there is no runner {runner}")
        if game.world.words.shape[0] != self.world.words.shape[0]:
            raise ValueError("the game is on another level")
        cdef const int* source = <const int*>(self.blocks + runner // LANES) + runner % LANES
        cdef size_t field
        for field in range(sizeof(RunnersStruct) // sizeof(int) // LANES):
            (<int*>&game.runners)[field * LANES] = source[field * LANES]
