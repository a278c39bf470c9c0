# A stable sort: equal keys keep their order, so a ranking never depends on the C library.

from libc.string cimport memcpy


cdef void rank(const double* keys, int count, int* scratch, int* order) noexcept nogil:
    """Fill `order` with the indices of `keys` from highest to lowest, by merging runs."""
    cdef int run_length = 1, start, left, right, middle, stop, at
    cdef bint from_right
    for at in range(count):
        order[at] = at
    while run_length < count:
        memcpy(scratch, order, count * sizeof(int))
        start = 0
        while start + run_length < count:
            at = left = start
            middle = right = start + run_length
            stop = min(middle + run_length, count)
            while left < middle and right < stop:
                from_right = keys[scratch[right]] > keys[scratch[left]]
                order[at] = scratch[left + (right - left) * from_right]
                right += from_right
                left += 1 - from_right
                at += 1
            # What is left of the right run is in place already.
            memcpy(order + at, scratch + left, (middle - left) * sizeof(int))
            start = stop
        run_length *= 2
