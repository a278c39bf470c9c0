# A binary heap of integers, smallest first.

cdef struct Heap:
    uint64_t* entries
    int size
    int capacity


cdef int push(Heap* heap, uint64_t entry) except -1 nogil:
    cdef int at = heap.size
    grow(<void**>&heap.entries, &heap.capacity, at + 1, sizeof(uint64_t))
    heap.size += 1
    while at and heap.entries[(at - 1) >> 1] > entry:
        heap.entries[at] = heap.entries[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap.entries[at] = entry
    return 0


cdef uint64_t pop(Heap* heap) noexcept nogil:
    heap.size -= 1
    cdef uint64_t smallest = heap.entries[0], last = heap.entries[heap.size]
    cdef int at = 0, child = 1
    while child < heap.size:
        child += heap.entries[child + 1] < heap.entries[child]  # at worst, that is `last`
        if last <= heap.entries[child]:
            break
        heap.entries[at] = heap.entries[child]
        at, child = child, 2 * child + 1
    heap.entries[at] = last
    return smallest
