# The connections that join inputs straight to outputs, as a full matrix for each lane.
#
# They are most of a usual genome. As terms of a block, each would need its own indices and mask.

from libc.math cimport INFINITY

cdef enum:
    ROWS_AT_ONCE = 3  # share each load of an input; more would not fit AVX2's registers
    # The bits of -0. Like any zero it adds nothing, and its sign tells it from a real weight.
    MISSING = -0x7FFFFFFF - 1


cdef struct Direct:
    int n_inputs  # 0 if the genomes have too few such connections to be worth a matrix
    int n_outputs
    float* weight  # [(input * n_outputs + output) * width + lane]


cdef int allocate_direct(Arena* arena, Shape shape, Size room, Direct* direct) except -1 nogil:
    cdef size_t n_weights = <size_t>shape.n_inputs * shape.n_outputs
    direct.n_inputs = shape.n_inputs if n_weights <= 4 * <size_t>room.n_connections else 0
    direct.n_outputs = shape.n_outputs
    direct.weight = <float*>take(arena, n_weights if direct.n_inputs else 0, LANES * sizeof(float))
    return 0


cdef inline void clear_direct(const Direct* direct, int width, int lane) noexcept nogil:
    cdef float* weights = direct.weight + lane
    cdef size_t at
    for at in range(<size_t>direct.n_inputs * direct.n_outputs):
        weights[at * width] = from_bits(MISSING)


cdef inline void set_direct(
    Direct direct, int width, int lane, size_t source, size_t output, float weight, bint enabled
) noexcept nogil:
    cdef int bits = pick(bits_of(weight) == MISSING, <int>0, bits_of(weight))
    direct.weight[(source * direct.n_outputs + output) * width + lane] = from_bits(
        pick(enabled, bits, <int>MISSING)
    )


cdef inline void sum_rows(
    const Direct* direct, const float* inputs, int first, int n_rows, int width, bint masked,
    float* sums,
) noexcept nogil:
    cdef const float* weights = direct.weight + first * width
    cdef float[ROWS_AT_ONCE * LANES] totals
    cdef float weight, term
    cdef int row, lane
    for row in range(n_rows):
        for lane in range(width):
            totals[row * width + lane] = 0
    for _ in range(direct.n_inputs):
        for row in range(n_rows):
            for lane in range(width):
                weight = weights[row * width + lane]
                term = weight * inputs[lane]
                if masked:
                    term = pick(bits_of(weight) == MISSING, <float>0, term)
                totals[row * width + lane] += term
        weights += direct.n_outputs * width
        inputs += width
    for row in range(n_rows):
        for lane in range(width):
            sums[(first + row) * width + lane] = totals[row * width + lane]


cdef inline void sum_direct(
    const Direct* direct, const float* inputs, int width, float* sums
) noexcept nogil:
    """Fill sums[output * width + lane], adding each output's terms in the order of the inputs."""
    cdef int n_groups = direct.n_outputs // ROWS_AT_ONCE, largest = 0, group, row, lane
    for group in range(n_groups):
        sum_rows(direct, inputs, group * ROWS_AT_ONCE, ROWS_AT_ONCE, width, False, sums)
    for row in range(n_groups * ROWS_AT_ONCE, direct.n_outputs):
        sum_rows(direct, inputs, row, 1, width, False, sums)
    # A missing weight times an input that is not finite is NaN. Such an input shows in any sum.
    for lane in range(width):
        largest = max(largest, bits_of(magnitude(sums[lane])))
    if largest >= bits_of(INFINITY):
        for row in range(direct.n_outputs):
            sum_rows(direct, inputs, row, 1, width, True, sums)
