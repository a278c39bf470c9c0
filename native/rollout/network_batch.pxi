# Many networks, each with inputs of its own, called from Python a step at a time.

cimport cython


@cython.final
cdef class NetworkBatch:
    """Made by `Population.networks`. A recurrent network remembers its last step."""

    cdef Arena arena
    cdef Lanes* blocks
    cdef int n_blocks
    cdef int size
    cdef Shape shape

    def __dealloc__(self):
        cdef int index
        for index in range(self.n_blocks):
            free_lanes(self.blocks + index)
        release(&self.arena)

    cdef int load(self, Shape shape, const Genome* genomes, const int[::1] chosen) except -1:
        cdef int n_blocks = (chosen.shape[0] + LANES - 1) // LANES, index, lane
        cdef Size size = Size(0, 0)
        self.blocks = <Lanes*>take(&self.arena, n_blocks, sizeof(Lanes))
        self.shape, self.n_blocks = shape, n_blocks
        for index in range(chosen.shape[0]):
            include_size(&size, genomes + chosen[index])
        for index in range(n_blocks):
            prepare_lanes(shape, size, self.blocks + index)
            for lane in range(min(<int>LANES, chosen.shape[0] - index * LANES)):
                load_lane(self.blocks + index, lane, genomes + chosen[index * LANES + lane])
            refresh_lanes(self.blocks + index)
        self.size = chosen.shape[0]
        return 0

    def activate(self, const float[:, ::1] inputs, float[:, ::1] outputs):
        """Fill outputs[network, output] from inputs[network, input]."""
        cdef int n_inputs = self.shape.n_inputs, n_outputs = self.shape.n_outputs
        cdef int index, first, n_loaded, lane, slot
        cdef float* value
        if (inputs.shape[0], inputs.shape[1], outputs.shape[0], outputs.shape[1]) != (
            self.size, n_inputs, self.size, n_outputs
        ):
            raise ValueError("the inputs or outputs do not fit the networks")
        for index in range(self.n_blocks):
            first, value = index * LANES, self.blocks[index].block.value
            n_loaded = min(<int>LANES, self.size - first)
            for slot in range(n_inputs):
                for lane in range(n_loaded):
                    value[slot * LANES + lane] = inputs[first + lane, slot]
            activate_lanes(self.blocks + index)
            for slot in range(n_outputs):
                for lane in range(n_loaded):
                    outputs[first + lane, slot] = value[(n_inputs + slot) * LANES + lane]
