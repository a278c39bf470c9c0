# The cells that the solver has been to, each with the least cost that it arrived with.

cdef enum:
    COST_BITS = 20
    WORTHWHILE_GAIN = 24  # ticks; a smaller gain does not repay searching on from a cell again


cdef struct Visits:
    uint64_t* slots  # a cell's hash, with the cost in its low bits; 0 if free
    size_t capacity  # a power of two
    size_t size


cdef inline uint64_t* slot_of(const Visits* visits, uint64_t cell) noexcept nogil:
    cdef uint64_t key = cell >> COST_BITS
    cdef size_t at = key & (visits.capacity - 1)
    while visits.slots[at] and visits.slots[at] >> COST_BITS != key:
        at = (at + 1) & (visits.capacity - 1)
    return visits.slots + at


cdef int enlarge(Visits* visits) except -1 nogil:
    cdef Visits larger = Visits(NULL, max(2 * visits.capacity, <size_t>4096), visits.size)
    cdef size_t at
    larger.slots = <uint64_t*>calloc(larger.capacity, sizeof(uint64_t))
    if larger.slots == NULL:
        with gil:
            raise MemoryError()
    for at in range(visits.capacity):
        if visits.slots[at]:
            slot_of(&larger, visits.slots[at])[0] = visits.slots[at]
    free(visits.slots)
    visits[0] = larger
    return 0


cdef inline int visit(Visits* visits, uint64_t cell, int cost) except -1 nogil:
    """Record an arrival if it is the first or much the best, and say whether it was."""
    if 3 * visits.size >= 2 * visits.capacity:
        enlarge(visits)
    cdef uint64_t* slot = slot_of(visits, cell)
    if slot[0] and cost + WORTHWHILE_GAIN > <int>(slot[0] & ((1 << COST_BITS) - 1)):
        return False
    visits.size += slot[0] == 0
    slot[0] = cell >> COST_BITS << COST_BITS | <uint64_t>cost
    return True
