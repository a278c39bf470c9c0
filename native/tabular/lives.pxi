# Any number of lives, taken through their episodes in one block of lanes.

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint64_t

cdef enum:
    VALUES_PER_CALL = 1 << 21  # into the kernel and by lane, so that an interrupt is soon seen
    LIFE_STREAM = 0x7AB


@cython.final
cdef class Lives:
    cdef Arena arena
    cdef Learning learning  # as every life began
    cdef tuple samplers  # keeps the lives' rows allocated
    cdef double[:, :, ::1] q
    cdef Life* lives
    cdef Lanes lanes
    cdef int size, n_actions, n_kinds, episodes_per_generation
    cdef int64_t end_row, start_row
    # During `advance`:
    cdef int n_running, n_started
    cdef int64_t last_episode

    def __cinit__(
        self,
        tuple samplers,
        list seeds,
        Learning learning,
        int episodes_per_generation,
        double[:, :, ::1] q,
    ):
        cdef Sampler sampler
        cdef int index
        self.learning, self.samplers, self.q = learning, samplers, q
        self.size, self.n_actions = q.shape[0], q.shape[2]
        if self.n_actions > MAX_ACTIONS:
            raise ValueError(f"a world may have {MAX_ACTIONS} actions, not {self.n_actions:,}")
        self.episodes_per_generation = episodes_per_generation
        self.lives = <Life*>take(&self.arena, self.size, sizeof(Life))
        for index, sampler, seed in zip(range(self.size), samplers, seeds, strict=True):
            if (sampler.n_states + 2, sampler.n_actions) != (q.shape[1], q.shape[2]):
                raise ValueError("each world must have the states and actions of the Q-tables")
            self.n_kinds = max(self.n_kinds, sampler.n_kinds)
            self.end_row = <int64_t>sampler.n_states * self.n_actions
            self.start_row = self.end_row + self.n_actions
            self.start(self.lives + index, sampler.rows, seed, &q[index, 0, 0])

    def __dealloc__(self):
        release(&self.arena)

    cdef void start(self, Life* life, Rows rows, uint64_t seed, double* q) noexcept:
        cdef double spread = self.learning.initial_spread
        cdef int64_t pair
        life.learning, life.stream = self.learning, Stream(keyed(seed, LIFE_STREAM))
        life.rows, life.q, life.pair = rows, q, self.start_row
        if spread:
            for pair in range(self.end_row):
                q[pair] = spread * (2.0 * uniform(&life.stream) - 1.0)

    def set_rates(self, const double[:, ::1] rates):
        cdef Learning* learning
        cdef int index
        if (rates.shape[0], rates.shape[1]) != (self.size, 3):
            raise ValueError("there must be three rates for each life")
        for index in range(self.size):
            learning = &self.lives[index].learning
            learning.learning_rate, learning.discount_factor = rates[index, 0], rates[index, 1]
            learning.epsilon = learning.min_epsilon = learning.max_epsilon = rates[index, 2]

    def copy(self, int target, Lives others not None, int source, uint64_t seed):
        if not (0 <= target < self.size and 0 <= source < others.size):
            raise IndexError(f"life {source} cannot be copied over life {target}: one is missing")
        cdef Life* copy = self.lives + target
        cdef const Life* original = others.lives + source
        if copy == original or (self.end_row, self.n_actions, self.last_episode) != (
            others.end_row, others.n_actions, others.last_episode
        ):
            raise ValueError("a life is copied over another in its world, as far along as it")
        self.q[target, :, :] = others.q[source, :, :]
        copy.learning, copy.pair = original.learning, original.pair
        copy.stream = Stream(keyed(seed, LIFE_STREAM))

    def advance(self, const double[:, ::1] payoffs, int64_t[:, :, ::1] tallies):
        cdef int index
        if not (
            payoffs.shape[0] == tallies.shape[0] == self.size
            and payoffs.shape[1] == tallies.shape[2] >= self.n_kinds
            and tallies.shape[1] > 0
        ):
            raise ValueError("payoffs and tallies must have a place for each life and kind")
        for index in range(self.size):
            self.lives[index].payoffs = &payoffs[index, 0]
            self.lives[index].tallies = &tallies[index, 0, 0]
        self.n_kinds = payoffs.shape[1]
        self.last_episode += tallies.shape[1] * self.episodes_per_generation
        self.n_running = self.n_started = min(self.size, WIDTH)
        for index in range(self.n_running):
            self.begin_episode(self.lives + index, index)
        while self.n_running:
            with nogil:
                self.run(VALUES_PER_CALL // self.n_actions)
            PyErr_CheckSignals()

    cdef void run(self, int64_t allowance) noexcept nogil:
        cdef Lanes* lanes = &self.lanes
        cdef int64_t n_steps
        cdef int lane
        while self.n_running and allowance:
            n_steps = allowance
            for lane in range(self.n_running):
                n_steps = min(n_steps, lanes.life[lane].steps_left)
            n_steps = self.step(n_steps)
            allowance -= n_steps
            for lane in reversed(range(self.n_running)):
                lanes.life[lane].steps_left -= n_steps
                if lanes.life[lane].steps_left == 0 or lanes.pair[lane] >= self.end_row:
                    self.end_episode(lane)

    # These three pass the common cases on as constants, for which the compiler makes its own loops.

    cdef int64_t step(self, int64_t limit) noexcept nogil:
        if self.n_actions == 4:
            return self.step_actions(limit, 4)
        if self.n_actions == 6:
            return self.step_actions(limit, 6)
        return self.step_lives(limit, self.n_actions, False)

    cdef inline int64_t step_actions(self, int64_t limit, int n_actions) noexcept nogil:
        if self.n_running == 1:
            return self.step_lives(limit, n_actions, True)
        return self.step_lives(limit, n_actions, False)

    cdef inline int64_t step_lives(self, int64_t limit, int n_actions, bint alone) noexcept nogil:
        cdef Lanes* lanes = &self.lanes
        cdef const double* q = &self.q[0, 0, 0]
        if self.learning.on_policy:
            return take_steps(lanes, self.n_running, q, n_actions, True, alone, self.end_row, limit)
        return take_steps(lanes, self.n_running, q, n_actions, False, alone, self.end_row, limit)

    cdef void begin_episode(self, Life* life, int lane) noexcept nogil:
        cdef Lanes* lanes = &self.lanes
        cdef double epsilon = epsilon_of(&life.learning, life.n_episodes)
        life.n_episodes += 1
        life.steps_left = self.learning.max_steps
        if life.pair >= self.end_row or not self.learning.continuing:
            life.pair = self.start_row
            life.steps_left += 1  # for the step that only draws the start
        lanes.life[lane], lanes.stream[lane], lanes.pair[lane] = life, life.stream, life.pair
        lanes.learning_rate[lane] = life.learning.learning_rate
        lanes.discount_factor[lane] = life.learning.discount_factor
        lanes.explore_below[lane] = <int64_t>(epsilon * 4294967296.0)

    cdef void end_episode(self, int lane) noexcept nogil:
        """Begin the life's next episode, or give its lane to another if it has had them all."""
        cdef Lanes* lanes = &self.lanes
        cdef Life* life = lanes.life[lane]
        life.stream, life.pair = lanes.stream[lane], lanes.pair[lane]
        if life.n_episodes % self.episodes_per_generation == 0:
            life.tallies += self.n_kinds
        if life.n_episodes < self.last_episode:
            self.begin_episode(life, lane)
        elif self.n_started < self.size:
            self.begin_episode(self.lives + self.n_started, lane)
            self.n_started += 1
        else:
            self.n_running -= 1
            move_lane(lanes, self.n_running, lane)
