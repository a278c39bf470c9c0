# From a genome to the program that a GPU thread runs (see portable/program.py).

from libc.math cimport NAN
from libc.string cimport memcpy


cdef struct Packing:
    Shape shape
    int dense_hidden  # the most hidden rows of a dense program; -1 if all are sparse
    float missing_input  # the weight that stands for no connection from an input


cdef inline int row_words(const Packing* packing) noexcept nogil:
    return ROW_WEIGHTS + packing.shape.n_inputs + packing.dense_hidden


cdef inline size_t most_words(const Packing* packing, const Genome* genome) noexcept nogil:
    """Bound a genome's program, and what a thread reads of it: always a whole dense one."""
    cdef size_t n_outputs = packing.shape.n_outputs
    cdef size_t sparse = 1 + 4 * (n_outputs + genome.n_nodes) + 6 * <size_t>genome.n_connections
    if packing.dense_hidden < 0:
        return sparse
    return max(sparse, (n_outputs + packing.dense_hidden) * row_words(packing))


cdef inline void open_row(
    const Packing* packing, float bias, float response, int kind, float* row
) noexcept nogil:
    cdef float missing = packing.missing_input
    cdef int n_inputs = packing.shape.n_inputs, index
    row[ROW_BIAS], row[ROW_RESPONSE], row[ROW_KIND] = bias, response, from_bits(kind)
    for index in range(n_inputs):
        row[ROW_WEIGHTS + index] = missing
    for index in range(n_inputs, n_inputs + packing.dense_hidden):
        row[ROW_WEIGHTS + index] = NAN


cdef size_t pack_flat(const Packing* packing, const Genome* genome, float* words) noexcept nogil:
    """Pack a genome that only joins inputs to outputs, or else return 0.

    Most do, and this takes a quarter of the time of wiring one.
    """
    cdef int n_inputs = packing.shape.n_inputs, stride = row_words(packing), index
    cdef const Node* node
    cdef const Connection* link
    if packing.dense_hidden < 0 or packing.shape.recurrent:
        return 0
    if genome.n_nodes > packing.shape.n_outputs:
        return 0
    for index in range(genome.n_nodes):
        node = genome.nodes + index
        open_row(packing, node.bias, node.response, node.kind, words + index * stride)
    for index in range(genome.n_connections):
        link = genome.connections + index
        if source_of(link) >= n_inputs:
            return 0
        words[(target_of(link) - n_inputs) * stride + ROW_WEIGHTS + source_of(link)] = either(
            link.enabled, packing.missing_input, link.weight
        )
    return genome.n_nodes * stride


cdef size_t pack_dense(const Packing* packing, Block block, float* words) noexcept nogil:
    cdef int n_rows = block.n_outputs + block.n_hidden, row, term, slot
    for row in range(n_rows):
        open_row(packing, block.bias[row], block.response[row], block.kind[row], words)
        for term in range(block.first[row], block.last[row]):
            slot = block.source[term]
            slot -= block.n_outputs * (slot >= block.n_inputs)  # no term reads an output's row
            words[ROW_WEIGHTS + slot] = block.weight[term]
        words += row_words(packing)
    return n_rows * row_words(packing)


cdef inline float* append(float* words, const void* source, int count) noexcept nogil:
    memcpy(words, source, count * sizeof(float))
    return words + count


cdef size_t pack_sparse(Block block, float* words) noexcept nogil:
    cdef int n_rows = block.n_outputs + block.n_hidden, n_terms = block.last[n_rows - 1]
    cdef float* end = append(words, block.first, n_rows)
    end = append(end, &n_terms, 1)
    end = append(end, block.kind, n_rows)
    end = append(end, block.bias, n_rows)
    end = append(end, block.response, n_rows)
    end = append(end, block.source, n_terms)
    end = append(end, block.place, n_terms)
    return append(end, block.weight, n_terms) - words


cdef size_t pack(
    const Packing* packing, const Genome* genome, Wiring* wiring, int* n_hidden, float* words
) noexcept nogil:
    """Write a genome's program and its count of hidden rows, and return the program's length."""
    cdef size_t length = pack_flat(packing, genome, words)
    n_hidden[0] = 0
    if length:
        return length
    wire(genome, wiring)
    n_hidden[0] = wiring.block.n_hidden
    if n_hidden[0] <= packing.dense_hidden:
        return pack_dense(packing, &wiring.block, words)
    return pack_sparse(&wiring.block, words)
