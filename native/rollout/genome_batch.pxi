# Genomes from Python, loaded once and then played through a world.

cimport cython
from libc.stdint cimport uint64_t


@cython.final
cdef class GenomeBatch:
    cdef Arena arena
    cdef World world
    cdef Rollout rollout
    cdef Genome* genomes
    cdef Episode* episodes
    cdef int* order
    cdef int size
    cdef LaunchQueue queue

    def __cinit__(self, World world not None, Shape shape, list genes, LaunchQueue queue=None):
        cdef int index
        self.world, self.queue = world, queue
        if queue is not None:
            queue.check_fit(&world.table, shape)
        start_rollout(&world.table, shape, &self.arena, &self.rollout)
        self.genomes = <Genome*>take(&self.arena, len(genes), sizeof(Genome))
        self.size = len(genes)
        self.episodes = <Episode*>take(&self.arena, self.size, sizeof(Episode))
        self.order = <int*>take(&self.arena, self.size, sizeof(int))
        for index in range(self.size):
            import_genes(genes[index], self.genomes + index)
            self.order[index] = index

    def __dealloc__(self):
        cdef int index
        for index in range(self.size):
            free_genome(self.genomes + index)
        free_lanes(&self.rollout.lanes)
        release(&self.arena)

    def play(self, int variant, uint64_t seed):
        import numpy as np

        self.world.check_variant(variant)
        result = np.empty((self.size, outcome_width(&self.world.table)))
        cdef double[:, ::1] outcomes = result
        cdef int index
        for index in range(self.size):
            self.episodes[index] = Episode(self.genomes + index, variant, seed, &outcomes[index, 0])
        with nogil:
            if self.queue is None:
                roll_out(&self.rollout, self.episodes, self.order, self.size)
            else:
                for index in range(self.size):
                    self.queue.push(self.episodes + index, bucket_for(0, False))
                self.queue.submit()
                self.queue.collect()
        return result
