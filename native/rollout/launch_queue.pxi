# Launching episodes on a GPU and collecting their outcomes, without the GIL.
#
# A search launches a kernel every few tens of microseconds, from all of its threads. So a queue
# calls the CUDA driver itself, through given addresses (see kernels/cuda/_launching.py).

cimport cython
from libc.stdint cimport uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

cdef enum:
    THREADS_PER_BLOCK = 32  # a block holds its registers until its longest episode ends

# cuCtxSetCurrent and cuStreamSynchronize, cuMemcpyHtoDAsync, and cuLaunchKernel.
ctypedef int (*HandleCall)(size_t) noexcept nogil
ctypedef int (*UploadCall)(size_t, const void*, size_t, size_t) noexcept nogil
ctypedef int (*LaunchCall)(
    size_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, size_t, void**,
    void**,
) noexcept nogil


cdef struct LaunchArguments:
    # Addresses and handles, which stay valid while the queue holds its `PooledStream`.
    size_t enter, upload, launch, wait
    size_t context, stream, kernel
    size_t data  # the world's, on the device
    size_t host  # pinned memory, which the device can write to
    size_t device  # as much memory on the device
    size_t capacity  # of each, in words
    int max_hidden  # that the kernel has room for


cdef struct QueuedEpisode:
    int[DESCRIPTOR_WORDS] descriptor
    double* outcome


@cython.final
cdef class LaunchQueue:
    """`push` queues an episode, `submit` launches them all, and `collect` awaits the outcomes.

    Its buffer holds the programs, then the descriptors, then the outcomes as [column, thread].
    When that is full, the queue launches what it has and asks its kernel for a larger one.
    """

    cdef object kernel, stream
    cdef LaunchArguments arguments
    cdef Packing packing
    cdef Wiring wiring
    cdef int width  # of an outcome
    cdef size_t n_words  # of programs
    cdef QueuedEpisode* episodes
    cdef int* buckets  # [episode]; the slowest programs have 0
    cdef int* order  # [thread]: its episode
    cdef int n_queued, episodes_room, buckets_room, order_room
    cdef const Genome* last_genome  # whose episodes share a program
    cdef size_t n_sent_words
    cdef int n_sent

    def __cinit__(self, kernel, Packing packing, int width):
        self.kernel, self.packing, self.width = kernel, packing, width

    def __dealloc__(self):
        release(&self.wiring.arena)
        free(self.episodes)
        free(self.buckets)
        free(self.order)

    cdef int check_fit(self, const WorldTable* world, Shape shape) except -1:
        if self.width != outcome_width(world) or <object>shape != <object>self.packing.shape:
            raise ValueError("the queue is for another world, or for networks of another shape")
        return 0

    cdef inline size_t thread_words(self) noexcept nogil:
        return DESCRIPTOR_WORDS + 2 * self.width

    cdef int reserve(self, const Genome* genome) except -1 nogil:
        """Make room for one more episode of this genome."""
        cdef size_t least = most_words(&self.packing, genome) + self.thread_words() + 1
        cdef size_t wanted = self.n_words + self.n_queued * self.thread_words() + least
        cdef Size size = self.wiring.room
        include_size(&size, genome)
        if not fits(size, self.wiring.room):
            size = Size(2 * size.n_nodes, 2 * size.n_connections)
            allocate_wiring(self.packing.shape, size, &self.wiring)
        if wanted > self.arguments.capacity or genome.n_nodes > self.arguments.max_hidden:
            self.submit()
            self.collect()
            with gil:
                self.stream, self.arguments = self.kernel.prepare(
                    least,
                    max(wanted, self.arguments.capacity),
                    max(genome.n_nodes, self.arguments.max_hidden),
                )
        grow(<void**>&self.buckets, &self.buckets_room, self.n_queued + 1, sizeof(int))
        grow(<void**>&self.order, &self.order_room, self.n_queued + 1, sizeof(int))
        return grow(
            <void**>&self.episodes, &self.episodes_room, self.n_queued + 1, sizeof(QueuedEpisode)
        )

    cdef int push(self, const Episode* episode, int bucket) except -1 nogil:
        self.reserve(episode.genome)
        cdef QueuedEpisode* queued = self.episodes + self.n_queued
        cdef int* descriptor = queued.descriptor
        if self.n_queued and episode.genome == self.last_genome:
            queued[0] = self.episodes[self.n_queued - 1]
        else:
            descriptor[DESCRIPTOR_PROGRAM] = self.n_words
            self.n_words += pack(
                &self.packing, episode.genome, &self.wiring, descriptor + DESCRIPTOR_HIDDEN,
                <float*>self.arguments.host + self.n_words,
            )
        descriptor[DESCRIPTOR_VARIANT] = episode.variant
        descriptor[DESCRIPTOR_SEED] = <int>episode.seed
        descriptor[DESCRIPTOR_SEED + 1] = <int>(episode.seed >> 32)
        cdef bint is_slow = 0 <= self.packing.dense_hidden < descriptor[DESCRIPTOR_HIDDEN]
        self.buckets[self.n_queued] = 0 if is_slow else bucket
        queued.outcome = episode.outcome
        self.last_genome = episode.genome
        self.n_queued += 1
        return 0

    cdef int submit(self) except -1 nogil:
        """Sort by bucket, since a warp takes as long as its slowest thread, and launch."""
        cdef int* descriptors = <int*>self.arguments.host + self.n_words
        cdef const QueuedEpisode* queued
        cdef int thread
        if not self.n_queued:
            return 0
        sort_buckets(self.buckets, self.n_queued, self.order)
        for thread in range(self.n_queued):
            queued = self.episodes + self.order[thread]
            memcpy(descriptors + thread * DESCRIPTOR_WORDS, queued.descriptor, 4 * DESCRIPTOR_WORDS)
        self.n_sent, self.n_sent_words = self.n_queued, self.n_words
        return self.launch()

    cdef inline size_t sent_bytes(self) noexcept nogil:
        """Return the size of the programs and the descriptors, rounded up to align the outcomes."""
        return (self.n_sent_words + <size_t>self.n_sent * DESCRIPTOR_WORDS + 1) // 2 * 8

    cdef int launch(self) except -1 nogil:
        cdef LaunchArguments* it = &self.arguments
        cdef size_t size = self.sent_bytes()
        cdef size_t descriptors = it.device + 4 * self.n_sent_words, outcomes = it.host + size
        cdef int n_blocks = (self.n_sent + THREADS_PER_BLOCK - 1) // THREADS_PER_BLOCK
        cdef void* parameters[6]
        parameters[:] = [&self.n_sent, &descriptors, &it.device, &it.device, &it.data, &outcomes]
        self.check((<HandleCall>it.enter)(it.context))
        self.check((<UploadCall>it.upload)(it.device, <void*>it.host, size, it.stream))
        return self.check((<LaunchCall>it.launch)(
            it.kernel, n_blocks, 1, 1, THREADS_PER_BLOCK, 1, 1, 0, it.stream, parameters, NULL
        ))

    cdef int collect(self) except -1 nogil:
        cdef const double* outcomes = <const double*>(self.arguments.host + self.sent_bytes())
        cdef size_t n_threads = self.n_queued, thread, column
        cdef double* outcome
        if not n_threads:
            return 0
        self.n_queued = self.n_words = 0
        self.check((<HandleCall>self.arguments.wait)(self.arguments.stream))
        for thread in range(n_threads):
            outcome = self.episodes[self.order[thread]].outcome
            for column in range(<size_t>self.width):
                outcome[column] = outcomes[column * n_threads + thread]
        return 0

    cdef inline int check(self, int status) except -1 nogil:
        if status:
            with gil:
                raise self.kernel.error(status)
        return 0

    def relaunch(self):
        cdef double ticks = 0
        cdef const double* outcomes = <const double*>(self.arguments.host + self.sent_bytes())
        cdef size_t thread, n_threads = self.n_sent
        if n_threads:
            with nogil:
                self.launch()
                self.check((<HandleCall>self.arguments.wait)(self.arguments.stream))
                for thread in range(n_threads):
                    ticks += outcomes[TICKS * n_threads + thread]
                    ticks -= outcomes[SKIPPED * n_threads + thread]
        return self.n_sent, ticks
