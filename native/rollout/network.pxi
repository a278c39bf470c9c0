# One network, called from Python a sample at a time.

cimport cython
from libc.string cimport memset


@cython.final
cdef class Network:
    """A genome made ready to run. A recurrent one remembers its last step until `reset`."""

    cdef Wiring wiring
    cdef float* zeros  # [row]

    def __init__(self, Shape shape, tuple genes):
        cdef Genome genome = Genome(NULL, NULL, 0, 0, 0, 0)
        try:
            import_genes(genes, &genome)
            self.wire(shape, &genome)
        finally:
            free_genome(&genome)

    def __dealloc__(self):
        release(&self.wiring.arena)

    cdef int wire(self, Shape shape, const Genome* genome) except -1:
        allocate_wiring(shape, Size(genome.n_nodes, genome.n_connections), &self.wiring)
        wire(genome, &self.wiring)
        cdef int n_rows = shape.n_outputs + genome.n_nodes
        self.zeros = <float*>take(&self.wiring.arena, n_rows, sizeof(float))
        return 0

    def activate(self, inputs):
        """Return the outputs, as a list, for one sequence of inputs."""
        cdef Block block = &self.wiring.block
        cdef int index
        cdef float total
        if len(inputs) != block.n_inputs:
            raise ValueError(f"inputs has {len(inputs)} values; the network takes {block.n_inputs}")
        for index in range(block.n_inputs):
            with cython.boundscheck(True):  # converting an item may run code that shortens the list
                block.value[index] = inputs[index]
        activate(block, 1, self.zeros, &total)
        return [block.value[block.n_inputs + index] for index in range(block.n_outputs)]

    def reset(self):
        """Forget the steps so far."""
        cdef Block block = &self.wiring.block
        memset(block.value + block.n_inputs, 0, (block.n_outputs + block.n_hidden) * sizeof(float))
