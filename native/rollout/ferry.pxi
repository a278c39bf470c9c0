# Carrying episodes to a GPU and their outcomes back, without the GIL.
#
# A search launches a kernel every few tens of microseconds, from all of its threads. So a ferry
# calls the CUDA driver itself, through addresses that it is given (see kernels/cuda/_route.py).

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

cdef enum:
    THREADS_PER_BLOCK = 32  # a block holds its registers until its longest episode ends
    N_DECKS = 256

# cuCtxSetCurrent and cuStreamSynchronize, cuMemcpyHtoDAsync, and cuLaunchKernel.
ctypedef int (*HandleCall)(size_t) noexcept nogil
ctypedef int (*UploadCall)(size_t, const void*, size_t, size_t) noexcept nogil
ctypedef int (*LaunchCall)(
    size_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, size_t, void**,
    void**,
) noexcept nogil


cdef struct Passage:
    # Addresses and handles, which stay valid while the route's lease is held.
    size_t enter, upload, launch, wait
    size_t context, stream, kernel
    size_t data  # the world's, on the card
    size_t host  # pinned memory, which the card can write to
    size_t card  # as much memory on the card
    size_t capacity  # of each, in words
    int max_hidden  # that the kernel has room for


cdef struct Passenger:
    int[TICKET_WORDS] ticket
    int deck
    double* outcome


cdef inline int deck_for(double expected_ticks) noexcept nogil:
    """Return a class of lengths, eight to the octave, with the longest lowest but above 0."""
    return max(N_DECKS - 1 - ((bits_of(<float>expected_ticks + <float>1) >> 20) - (127 << 3)), 1)


@cython.final
cdef class Ferry:
    """Episodes `board`, `depart` together, and have their outcomes once they `arrive`.

    Its buffer holds the programs, then the tickets, then the outcomes as [column, ticket]. When
    that is full, those aboard cross at once, and the ferry asks its route for a larger one.
    """

    cdef object route, lease
    cdef Passage passage
    cdef Packing packing
    cdef Wiring wiring
    cdef int width  # of an outcome
    cdef size_t n_words  # of programs
    cdef Passenger* passengers
    cdef double** seated  # [ticket]: where its outcome goes
    cdef int n_aboard, n_passengers_room, n_seated_room
    cdef const Genome* last_genome  # whose episodes share a program
    cdef size_t n_sent_words
    cdef int n_sent

    def __cinit__(self, route, Packing packing, int width):
        self.route, self.packing, self.width = route, packing, width

    def __dealloc__(self):
        release(&self.wiring.arena)
        free(self.passengers)
        free(self.seated)

    cdef int check_fit(self, const WorldTable* world, Shape shape) except -1:
        if self.width != outcome_width(world) or <object>shape != <object>self.packing.shape:
            raise ValueError("the ferry is for another world, or for networks of another shape")
        return 0

    cdef inline size_t seat_words(self) noexcept nogil:
        return TICKET_WORDS + 2 * self.width

    cdef int make_way(self, const Genome* genome) except -1 nogil:
        """Make room for one more episode of this genome."""
        cdef size_t least = most_words(&self.packing, genome) + self.seat_words() + 1
        cdef size_t wanted = self.n_words + self.n_aboard * self.seat_words() + least
        cdef Size size = self.wiring.room
        include_size(&size, genome)
        if not fits(size, self.wiring.room):
            size = Size(2 * size.n_nodes, 2 * size.n_connections)
            allocate_wiring(self.packing.shape, size, &self.wiring)
        if wanted > self.passage.capacity or genome.n_nodes > self.passage.max_hidden:
            self.depart()
            self.arrive()
            with gil:
                self.lease, self.passage = self.route.open(
                    least,
                    max(wanted, self.passage.capacity),
                    max(genome.n_nodes, self.passage.max_hidden),
                )
        grow(<void**>&self.seated, &self.n_seated_room, self.n_aboard + 1, sizeof(double*))
        return grow(
            <void**>&self.passengers, &self.n_passengers_room, self.n_aboard + 1, sizeof(Passenger)
        )

    cdef int board(self, const Episode* episode, double expected_ticks) except -1 nogil:
        self.make_way(episode.genome)
        cdef Passenger* passenger = self.passengers + self.n_aboard
        cdef int* ticket = passenger.ticket
        if self.n_aboard and episode.genome == self.last_genome:
            passenger[0] = passenger[-1]
        else:
            ticket[TICKET_PROGRAM] = self.n_words
            self.n_words += pack(
                &self.packing, episode.genome, &self.wiring, ticket + TICKET_HIDDEN,
                <float*>self.passage.host + self.n_words,
            )
        ticket[TICKET_VARIANT] = episode.variant
        ticket[TICKET_SEED], ticket[TICKET_SEED + 1] = <int>episode.seed, <int>(episode.seed >> 32)
        cdef bint is_slow = 0 <= self.packing.dense_hidden < ticket[TICKET_HIDDEN]
        passenger.deck = 0 if is_slow else deck_for(expected_ticks)
        passenger.outcome = episode.outcome
        self.last_genome = episode.genome
        self.n_aboard += 1
        return 0

    cdef int depart(self) except -1 nogil:
        """Seat like with like, since 32 threads take as long as their slowest, and launch."""
        cdef int* tickets = <int*>self.passage.host + self.n_words
        cdef int[N_DECKS + 1] next_seat
        cdef int index, seat
        if not self.n_aboard:
            return 0
        memset(next_seat, 0, sizeof(next_seat))
        for index in range(self.n_aboard):
            next_seat[self.passengers[index].deck + 1] += 1
        for index in range(N_DECKS):
            next_seat[index + 1] += next_seat[index]
        for index in range(self.n_aboard):
            seat = next_seat[self.passengers[index].deck]
            next_seat[self.passengers[index].deck] += 1
            memcpy(tickets + seat * TICKET_WORDS, self.passengers[index].ticket, 4 * TICKET_WORDS)
            self.seated[seat] = self.passengers[index].outcome
        self.n_sent, self.n_sent_words = self.n_aboard, self.n_words
        return self.launch()

    cdef inline size_t sent_bytes(self) noexcept nogil:
        """Return the size of the programs and the tickets, rounded up to align the outcomes."""
        return (self.n_sent_words + <size_t>self.n_sent * TICKET_WORDS + 1) // 2 * 8

    cdef int launch(self) except -1 nogil:
        cdef Passage* it = &self.passage
        cdef size_t size = self.sent_bytes()
        cdef size_t tickets = it.card + 4 * self.n_sent_words, outcomes = it.host + size
        cdef int n_blocks = (self.n_sent + THREADS_PER_BLOCK - 1) // THREADS_PER_BLOCK
        cdef void* arguments[6]
        arguments[:] = [&self.n_sent, &tickets, &it.card, &it.card, &it.data, &outcomes]
        self.check((<HandleCall>it.enter)(it.context))
        self.check((<UploadCall>it.upload)(it.card, <void*>it.host, size, it.stream))
        return self.check((<LaunchCall>it.launch)(
            it.kernel, n_blocks, 1, 1, THREADS_PER_BLOCK, 1, 1, 0, it.stream, arguments, NULL
        ))

    cdef int arrive(self) except -1 nogil:
        cdef const double* outcomes = <const double*>(self.passage.host + self.sent_bytes())
        cdef size_t n_seats = self.n_aboard, seat, column
        if not n_seats:
            return 0
        self.n_aboard = self.n_words = 0
        self.check((<HandleCall>self.passage.wait)(self.passage.stream))
        for seat in range(n_seats):
            for column in range(<size_t>self.width):
                self.seated[seat][column] = outcomes[column * n_seats + seat]
        return 0

    cdef inline int check(self, int status) except -1 nogil:
        if status:
            with gil:
                raise self.route.error(status)
        return 0

    def cross_again(self):
        cdef double ticks = 0
        cdef const double* outcomes = <const double*>(self.passage.host + self.sent_bytes())
        cdef size_t seat, n_seats = self.n_sent
        if n_seats:
            with nogil:
                self.launch()
                self.check((<HandleCall>self.passage.wait)(self.passage.stream))
                for seat in range(n_seats):
                    ticks += outcomes[TICKS * n_seats + seat] - outcomes[SKIPPED * n_seats + seat]
        return self.n_sent, ticks
