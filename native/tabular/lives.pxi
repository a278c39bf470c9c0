# Several lives that take turns at each step, so that the processor overlaps their chains of loads.

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t, uint64_t

cdef enum:
    INTERLEAVED = 4  # more would only crowd their tables out of the first cache
    TURNS_PER_CROSSING = 1 << 20  # into the kernel, so that an interrupt is soon seen
    LIFE_STREAM = 0x7AB


@cython.final
cdef class Lives:
    cdef Arena arena
    cdef Learning learning
    cdef tuple samplers  # keeps the lives' rows allocated
    cdef double[:, :, ::1] q
    cdef Life* lives
    cdef int size, n_states, n_actions, n_kinds, episodes_per_generation
    # During `advance`:
    cdef Life* running[INTERLEAVED]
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
        self.size, self.n_states, self.n_actions = q.shape[0], q.shape[1], q.shape[2]
        self.episodes_per_generation = episodes_per_generation
        self.lives = <Life*>take(&self.arena, self.size, sizeof(Life))
        for index, sampler, seed in zip(range(self.size), samplers, seeds, strict=True):
            if (sampler.n_states, sampler.n_actions) != (self.n_states, self.n_actions):
                raise ValueError("each world must have the states and actions of the Q-tables")
            self.n_kinds = max(self.n_kinds, sampler.n_kinds)
            self.start(self.lives + index, sampler.rows, seed, &q[index, 0, 0])

    def __dealloc__(self):
        release(&self.arena)

    cdef int start(self, Life* life, Rows rows, uint64_t seed, double* q) except -1:
        cdef double spread = self.learning.initial_spread
        cdef size_t pair, state
        life.stream = Stream(keyed(seed, LIFE_STREAM))
        life.rows, life.q, life.state = rows, q, -1
        life.greedy = <Greedy*>take(&self.arena, self.n_states, sizeof(Greedy))
        for pair in range(<size_t>self.n_states * self.n_actions):
            q[pair] = spread * (2.0 * uniform(&life.stream) - 1.0) if spread else 0.0
        for state in range(<size_t>self.n_states):
            summarise(q + state * self.n_actions, self.n_actions, life.greedy + state)
        return 0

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
        self.n_running = self.n_started = 0
        while self.n_running < min(self.size, INTERLEAVED):
            self.running[self.n_running] = self.admit()
            self.n_running += 1
        while self.n_running:
            with nogil:
                self.run()
            PyErr_CheckSignals()

    cdef void run(self) noexcept nogil:
        # The common numbers of actions are passed as constants, which unrolls the scans of a row.
        if self.n_actions == 4:
            self.take_turns(4)
        elif self.n_actions == 6:
            self.take_turns(6)
        else:
            self.take_turns(self.n_actions)

    cdef inline void take_turns(self, int n_actions) noexcept nogil:
        cdef double rate = self.learning.learning_rate, discount = self.learning.discount_factor
        cdef bint on_policy = self.learning.on_policy
        cdef int place, _, n_running = self.n_running
        for _ in range(TURNS_PER_CROSSING):
            for place in range(n_running - 1, -1, -1):
                if not step(self.running[place], n_actions, on_policy, rate, discount):
                    self.end_episode(place)
                    n_running = self.n_running
                    if n_running == 0:
                        return

    cdef Life* admit(self) noexcept nogil:
        cdef Life* life = self.lives + self.n_started
        self.n_started += 1
        begin_episode(life, &self.learning, self.n_states, self.n_actions)
        return life

    cdef void end_episode(self, int place) noexcept nogil:
        """Begin the life's next episode, or give its place to another if it has had them all."""
        cdef Life* life = self.running[place]
        if life.n_episodes % self.episodes_per_generation == 0:
            life.tallies += self.n_kinds
        if life.n_episodes < self.last_episode:
            begin_episode(life, &self.learning, self.n_states, self.n_actions)
        elif self.n_started < self.size:
            self.running[place] = self.admit()
        else:
            self.n_running -= 1
            self.running[place] = self.running[self.n_running]
